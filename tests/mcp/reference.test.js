// The reference servers, through a real session.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { call, choose, confine, done, packages, search, withServers } from "./harness.js";

confine();

const everything = join(packages, "server-everything/dist/index.js");
const own = (name, args) => call(`mcp__all__${name}`, args);

async function serve(t, mode, port) {
  const server = spawn(process.execPath, [everything, mode], { env: { PORT: port }, stdio: "ignore" });
  const ended = once(server, "close");
  const stop = () => (server.kill("SIGKILL"), ended);
  t.after(stop);
  await eventually(async () => {
    const probe = connect(port, "127.0.0.1");
    await once(probe, "connect").finally(() => probe.destroy());
  });
  return stop;
}

const transports = {
  stdio: () => ({ command: process.execPath, args: [everything, "stdio"] }),
  "streamable HTTP": async (t) => (
    await serve(t, "streamableHttp", 3001),
    { type: "http", url: "http://127.0.0.1:3001/mcp" }
  ),
  SSE: async (t) => (await serve(t, "sse", 3002), { type: "sse", url: "http://127.0.0.1:3002/sse" }),
};

for (const [name, start] of Object.entries(transports)) {
  test(`everything works over ${name}`, async (t) => {
    const script = [
      search("sum of two numbers"),
      own("get-sum", { a: 2, b: 40 }),
      own("get-tiny-image"),
      own("list_resources"),
      own("read_resource", { uri: "demo://resource/dynamic/text/1" }),
      own("trigger-long-running-operation", { duration: 0.3, steps: 2 }),
      own("trigger-elicitation-request"),
      done,
      done,
    ];
    const box = await withServers(t, script, { all: await start(t) });
    const user = await box.user();
    const typed = { "Your full": "Ada", Agree: "yes", "Titled Multiple": "Tuna, 3" };
    user.onInquiry = (question) => Object.entries(typed).find(([words]) => question.includes(words))?.[1] ?? "";
    user.onChoice = (params) => choose(params, "");

    const [found, sum, , resources, resource, long, form] = await user.texts();
    assert.match(found, /^## mcp__all__get-sum\n.*\nArguments: \{.*"a"/);
    assert.match(sum, /42/);
    assert.match(await box.request(4), /"type":"image".*"media_type":"image\/png"/);
    assert.match(resources, /demo:\/\/resource\/static\/[^]*\{resourceId\}/);
    assert.match(resource, /Resource 1: This is a plaintext resource/);
    assert.match(long, /operation completed/);
    assert.match(JSON.stringify(user.updates), /1\/2/);
    const { content } = JSON.parse(form.slice(form.indexOf("{")));
    assert.deepEqual([content.name, content.check, content.integer, content.email], ["Ada", true, 42, undefined]);
    assert.deepEqual(content.titledMultipleSelectEnum, ["fish-1", "fish-3"]);

    await user.prompt('/mcp__all__args-prompt "New York" NY');
    assert.match(await box.request(9), /weather in New York, NY/);
  });
}

for (const [mode, port, path] of [
  ["streamableHttp", 3003, "mcp"],
  ["sse", 3004, "sse"],
]) {
  test(`a bare url finds ${mode}, and finds it again after the server's restart`, async (t) => {
    const script = [own("echo", { message: "one" }), done, own("echo", { message: "two" }), done];
    const stop = await serve(t, mode, port);
    const user = await (await withServers(t, script, { all: { url: `http://127.0.0.1:${port}/${path}` } })).user();
    assert.deepEqual(await user.texts(), ["Echo: one"]);
    await stop();
    await serve(t, mode, port);
    assert.deepEqual(await user.texts(), ["Echo: two"]);
  });
}

test("filesystem reads and writes, and undo takes its change back", async (t) => {
  const script = [
    call("mcp__files__read_text_file", { path: "a.txt" }),
    call("mcp__files__write_file", { path: "a.txt", content: "new\n" }),
    call("mcp__files__read_text_file", { path: "../script.json" }),
    done,
  ];
  const box = await withServers(t, script, {}, { undo: { wait_ms: 30_000 } });
  box.run("mcp", "add", "files", "--", process.execPath, join(packages, "server-filesystem/dist/index.js"), ".");
  const { calls } = await (await box.user()).prompt();
  assert.deepEqual(
    calls.map(({ status }) => status),
    ["completed", "completed", "failed"],
  );
  assert.equal(calls[0].text, "old\n");
  assert.equal(box.read("a.txt"), "new\n");
  box.run("undo");
  assert.equal(box.read("a.txt"), "old\n");
});
