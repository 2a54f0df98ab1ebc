import assert from "node:assert/strict";
import process from "node:process";
import { setImmediate as settle } from "node:timers/promises";

const { fetchAll } = await import(`${process.cwd()}/fetch-all.mjs`);

// The requests end only when the check says so.
async function start(urls, limit) {
  const calls = [];
  const get = (url) => new Promise((resolve, reject) => calls.push({ end: () => resolve(url.toUpperCase()), reject }));
  const outcome = fetchAll([...urls], get, limit).catch((error) => error);
  await settle();
  return { calls, outcome };
}

const ordered = await start("abcd", 2);
for (const [index, started] of [[1, 2], [2, 3], [3, 4], [0, 4]]) {
  assert.equal(ordered.calls.length, started);
  ordered.calls[index].end();
  await settle();
}
assert.deepEqual(await ordered.outcome, [..."ABCD"]);

const failing = await start("abcdefg");
assert.equal(failing.calls.length, 4);
const error = new Error("refused");
failing.calls[0].reject(error);
await settle();
for (const call of failing.calls.slice(1)) call.end();
await settle();
assert.equal(failing.calls.length, 4);
assert.equal(await failing.outcome, error);

assert.deepEqual(await (await start("", 2)).outcome, []);
