import assert from "node:assert/strict";
import process from "node:process";

const { Client } = await import(`${process.cwd()}/client.mjs`);
const first = new Client({ headers: { Authorization: "token" }, retry: { times: 9 } });
assert.deepEqual(first.options.headers, { Accept: "application/json", Authorization: "token" });
assert.deepEqual(first.options.retry, { times: 9, statuses: [502, 503] });
first.retryOn(429);
new Client().setHeader("Cookie", "a");
assert.deepEqual(new Client().options, {
  timeout: 5000,
  headers: { Accept: "application/json" },
  retry: { times: 2, statuses: [502, 503] },
});

const shared = { retry: { statuses: [500] } };
new Client(shared).retryOn(429);
assert.deepEqual(new Client(shared).options.retry.statuses, [500]);
