// The listener of `tenon web`, without a browser: who gets in, and for how long (P42).
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { join } from "node:path";
import test from "node:test";

import { serveWeb } from "../support/js/browser.js";
import { firstLine, sandbox, tenon } from "../support/js/sandbox.js";

const upgrade = {
  Connection: "Upgrade",
  Upgrade: "websocket",
  "Sec-WebSocket-Version": "13",
  "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

// The path is sent as it is written.
function visit(url, path, headers = {}, method = "GET") {
  return new Promise((resolve, reject) => {
    const answered = (response) => {
      response.socket.destroy();
      resolve(response);
    };
    http.request(url, { path, headers, method, agent: false }, answered).on("upgrade", answered).on("error", reject).end();
  });
}

async function connect(url) {
  const socket = new WebSocket(new URL("rpc", url.replace("http", "ws")));
  await new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: reject }));
  let id = 0;
  const call = async (method, params) => {
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params }, null, 2));
    for (;;) {
      const message = JSON.parse((await once(socket, "message"))[0].data);
      if (message.id === id) return message.result ?? message.error;
    }
  };
  await call("initialize", { protocolVersion: 2, info: { name: "test", version: "1" } });
  return { call, socket, closed: once(socket, "close") };
}

async function connectOnceBack(url) {
  for (const deadline = Date.now() + 60_000; ; ) {
    try {
      return await connect(url);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const needsSockets = { skip: !globalThis.WebSocket && "this Node has no WebSocket" };

test("every request needs the token, and a Host and Origin of its own", async (t) => {
  const box = await sandbox(t, []);
  const url = await serveWeb(box);
  const { pathname: base, origin, port } = new URL(url);
  const status = async (...args) => (await visit(url, ...args)).statusCode;

  const page = await visit(url, base);
  assert.equal(page.statusCode, 200);
  assert.match(page.headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
  assert.equal(page.headers["referrer-policy"], "no-referrer");
  assert.equal(await status(`${base}rpc`, { ...upgrade, Origin: origin }), 101);
  assert.equal(await status(base, { Host: "localhost:9" }), 200, "through a tunnel");

  for (const [path, headers] of [[base, {}], [`${base}rpc`, upgrade]]) {
    for (const wrong of ["/", `/${"0".repeat(32)}/`, base.slice(0, -2) + "/"]) {
      assert.equal(await status(path.replace(base, wrong), headers), 403);
    }
    for (const Host of [`example.test:${port}`, `127.0.0.1.example.test:${port}`, "localhost:1@example.test"]) {
      assert.equal(await status(path, { ...headers, Host }), 403);
    }
    for (const Origin of ["http://example.test", "null", "http://127.0.0.1:9"]) {
      assert.equal(await status(path, { ...headers, Origin }), 403);
    }
  }
  assert.equal(await status(base, {}, "DELETE"), 403);
  for (const outside of ["../build.js", "chunks/../../build.js", join(box.root, "x.js")]) {
    fs.writeFileSync(join(box.root, "x.js"), "private");
    assert.equal(await status(base + outside), 404);
  }

  const log = fs.readFileSync(join(box.env.TENON_HOME, "logs/tenond.log"), "utf8");
  for (const why of ["a foreign Host", "a foreign Origin", "a wrong or missing token"]) assert.ok(log.includes(why));
  assert.ok(!log.includes(base.slice(1, -1)));
});

test("another user is refused, even with the token", { skip: process.getuid() !== 0 && "needs root" }, async (t) => {
  const url = await serveWeb(await sandbox(t, []));
  const script = `import http.client, json, sys
visit = http.client.HTTPConnection(sys.argv[1])
visit.request("GET", sys.argv[2], headers=json.loads(sys.argv[3]))
print(visit.getresponse().status)`;
  const { host, pathname } = new URL(url);
  const as = (uid) =>
    spawnSync("/usr/bin/python3", ["-c", script, host, `${pathname}rpc`, JSON.stringify(upgrade)], { uid, cwd: "/" });
  assert.equal(String(as(0).stdout), "101\n");
  assert.equal(String(as(65534).stdout), "403\n");
});

test("the address outlives a daemon, but not `tenon web`", needsSockets, async (t) => {
  const box = await sandbox(t, []);
  const web = spawn(tenon, ["web", "--no-open", "--port=0"], { cwd: box.cwd, env: box.env });
  box.defer(() => web.kill());
  const url = await firstLine(web);

  let page = await connect(url);
  assert.deepEqual(await page.call("_tenon/web/info", {}), { cwd: box.cwd });
  process.kill((await page.call("_tenon/daemon/status", {})).pid, "SIGKILL");
  await page.closed;
  page = await connectOnceBack(url);

  box.stopDaemon();
  await page.closed;
  box.run("daemon", "start");
  page = await connectOnceBack(url);
  assert.throws(() => box.run("web", "--no-open", "--port", new URL(url).port), /cannot listen on port \d+: Address/);

  web.kill();
  await page.closed;
  await assert.rejects(visit(url, "/"), { code: "ECONNREFUSED" });
});

test("a page sees the project's files, and nothing outside", needsSockets, async (t) => {
  const files = { "b.txt": "\ufeffb\r\n", "A.bin": "\0\0\0\x01", "z/c.txt": "c", ".git/HEAD": "", big: "x".repeat(3e6) };
  const box = await sandbox(t, [], files);
  fs.symlinkSync(join(box.root, "script.json"), join(box.cwd, "link"));
  const { call } = await connect(await serveWeb(box));
  const read = (path) => call("_tenon/files/read", { cwd: box.cwd, path });

  const { entries } = await call("_tenon/files/list", { cwd: box.cwd, path: "" });
  assert.deepEqual(entries.map(({ name, folder }) => name + (folder ? "/" : "")), ["z/", "A.bin", "b.txt", "big", "link"]);
  assert.deepEqual(await read("b.txt"), { text: "b\r\n" });
  assert.deepEqual(await read(join(box.cwd, "z/c.txt")), { text: "c" });
  assert.match((await read("A.bin")).hidden, /binary/);
  assert.deepEqual(Object.keys(await read("big")), ["hidden"]);
  assert.match((await read("gone")).message, /does not exist/);
  for (const path of ["link", "../script.json"]) assert.match((await read(path)).message, /out of the project/);
});

test("a message that is too large ends no more than its connection", needsSockets, async (t) => {
  const url = await serveWeb(await sandbox(t, []));
  const { call, socket, closed } = await connect(url);
  socket.send("x".repeat(33 << 20));
  assert.match(JSON.parse((await once(socket, "message"))[0].data).error.message, /32 MiB/);
  assert.deepEqual((await call("session/list", {})).sessions, []);
  socket.send("x".repeat(65 << 20));
  await closed;
  assert.deepEqual((await (await connect(url)).call("session/list", {})).sessions, []);
});

test("--app opens a window of the user's browser", async (t) => {
  const box = await sandbox(t, []);
  const opened = join(box.root, "opened");
  spawnSync("mkfifo", [opened]);
  fs.writeFileSync(join(box.root, "chromium"), `#!/bin/sh\necho "$@" > ${opened}\n`, { mode: 0o755 });
  const env = { ...box.env, PATH: box.root };
  const web = spawn(tenon, ["web", "--app", "--port=0"], { cwd: box.cwd, env });
  box.defer(() => web.kill() && once(web, "exit"));
  const url = await firstLine(web);
  assert.equal(await fs.promises.readFile(opened, "utf8"), `--app=${url} --class=tenon\n`);
});
