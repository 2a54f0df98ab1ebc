// Servers at the limits of docs/limits.md, and past them.
import assert from "node:assert/strict";
import { test } from "node:test";

import { call, choose, done, program, withServers } from "./harness.js";

const listed = async (box, name) => JSON.parse((await box.tenon(["mcp", "list", name, "--json"])).out)[0];

test("a list is cut by its items, its pages or its bytes, and that is said", async (t) => {
  const box = await withServers(t, [], {
    full: program("many=9989"),
    items: program("many=9990"),
    pages: program("endless=1"),
    bytes: program("endless=8000000"),
  });
  for (const [name, count] of Object.entries({ full: 10_000, items: 10_000, pages: 1000, bytes: 4 })) {
    const { tools, problems } = await listed(box, name);
    assert.equal(tools.length, count);
    assert.deepEqual(problems, name === "full" ? [] : [`Its list of tools is too long, and is cut after ${count}.`]);
  }
});

test("each tool gets a name, however many are spelt alike, and one whose name is too long is named", async (t) => {
  const names = [..."一二三四五六七八九十百千", "a".repeat(200), "b".repeat(201)];
  const box = await withServers(t, [call("mcp__s______12"), done], { s: program(`names=${names}`) });
  const { tools, problems } = await listed(box, "s");
  assert.equal(tools.length, 11 + 13);
  assert.match(problems.join(), /^"b+…" is left out: a name has 1 to 200 bytes$/);
  assert.deepEqual(await (await box.user()).texts(), ["千"]);
});

test("a session has 100 servers", async (t) => {
  const servers = Array.from({ length: 101 }, (_, n) => [`s${100 + n}`, program()]);
  const box = await withServers(t, [], Object.fromEntries(servers));
  assert.equal((await listed(box, "s199")).state, "ready");
  assert.match((await listed(box, "s200")).problems[0], /may have 100 servers/);
});

test("a message that is too large or cannot be read fails its call at once, and the server comes back", async (t) => {
  const text = (count) => ({ before: '{"content":[{"type":"text","text":"', fill: "a", count, after: '"}]}' });
  const cases = [
    [text(2 ** 25 - 100), /^aaa/],
    [text(2 ** 25), /a message of over 32 MiB/],
    [{ before: "", fill: "[", count: 200, after: "]".repeat(200) }, /cannot be read: the JSON is nested over 128 deep/],
    [{ before: '{"structuredContent":{"mean":NaN}}' }, /cannot be read: invalid JSON/],
  ];
  const calls = cases.map(([answer]) => call("mcp__s__raw", answer));
  const script = [...calls, call("mcp__s__nag"), call("mcp__s__echo", { text: "back" }), done];
  const texts = await (await (await withServers(t, script, { s: program() })).user()).texts();
  for (const [n, [, expected]] of cases.entries()) assert.match(texts[n], expected);
  assert.deepEqual(texts.slice(-2), ["The MCP server s failed: it asks faster than it reads the answers", "back"]);
});

test("a form with too many fields or choices is declined unasked", async (t) => {
  const form = (fields, choices) => {
    const field = { type: "integer", enum: [...Array(choices).keys()], default: 0 };
    const properties = Object.fromEntries(Array.from({ length: fields }, (_, n) => [n, field]));
    return call("mcp__s__ask", { message: "Which?", requestedSchema: { properties } });
  };
  const box = await withServers(t, [form(50, 1), form(51, 1), form(1, 1000), form(1, 1001), done], { s: program() });
  const user = await box.user();
  user.onChoice = (params) => choose(params, "Send the defaults");
  const actions = (await user.texts()).map((text) => JSON.parse(text).action);
  assert.deepEqual([actions, user.questions.length], [["accept", "decline", "accept", "decline"], 2]);
});
