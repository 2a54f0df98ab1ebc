// The real daemon with its gateway on, and the scripted model behind a stored key.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { eventually } from "../support/js/eventually.js";
import { build, sandbox, tenon } from "../support/js/sandbox.js";

export const says = (text) => [{ says: text }];
export const writes = (path, content = "new\n") => [{ calls: "write", with: { path, content } }];

export async function withGateway(t, script, { settings = {}, storesKey = true } = {}) {
  const box = await sandbox(t, script);
  // Never a blocking call: the platforms' servers run in this process.
  const cli = (args, input = "") =>
    new Promise((resolve) => {
      const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr });
      execFile(tenon, args, { cwd: box.cwd, env: box.env }, done)
        .stdin.on("error", () => {})
        .end(input);
    });
  const ok = async (args, input) => {
    const { status, stdout, stderr } = await cli(args, input);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  };
  const json = async (...args) => JSON.parse(await ok([...args, "--json"]));
  const channel = async (name) => (await json("gateway")).channels.find((each) => each.name === name);
  const log = () => fs.readFileSync(join(box.env.TENON_HOME, "logs/tenond.log"), "utf8");

  fs.mkdirSync(box.env.TENON_HOME, { recursive: true, mode: 0o700 });
  const all = { model: "anthropic/claude-sonnet-4-5", retries: 1, gateway: { port: 0 }, ...settings };
  for (const [key, value] of Object.entries(all))
    await ok(["config", "set", key, typeof value === "string" ? value : JSON.stringify(value)]);
  if (storesKey) await ok(["auth", "login", "anthropic"], box.env.ANTHROPIC_API_KEY);

  return {
    ...box,
    cli,
    ok,
    json,
    channel,
    log,
    has: (name) => fs.existsSync(join(box.cwd, name)),
    // The text of the last message in the model's nth request.
    lastMessage: async (n) => JSON.stringify(JSON.parse(await box.request(n)).messages.at(-1)),

    // Returns the token that tenon made, if it made one.
    add: async (kind, options = [], tokens = []) =>
      /only this once: (.*)/.exec(await ok(["gateway", "add", kind, ...options], tokens.join("\r\n")))?.[1],

    async kill() {
      const { pid } = await json("daemon", "status");
      process.kill(pid, "SIGKILL");
      await eventually(async () => (await cli(["daemon", "status"])).status !== 0);
    },
    start: () => ok(["daemon", "start"]),

    // Offers the daemon a newer one, which is the same program. It takes over when it can.
    async offerUpgrade() {
      const daemon = join(box.root, "newer");
      const text = `#!/bin/sh\n[ "$1" = --version ] && echo tenond 999.0.0 && exit\nexec '${build}/bin/tenond' "$@"\n`;
      fs.writeFileSync(daemon, text, { mode: 0o755 });
      const client = await attend(box);
      await client.call("_tenon/hello", { env: box.env, version: "999.0.0", daemon });
    },
  };
}

// Another client, as the user's editor is.
export async function attend(box) {
  const child = spawn(tenon, ["acp"], { cwd: box.cwd, env: box.env, stdio: ["pipe", "pipe", "ignore"] });
  box.defer(() => child.kill());
  const received = [];
  createInterface({ input: child.stdout }).on("line", (line) => received.push(JSON.parse(line)));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let last = 0;
  const call = async (method, params) => {
    const id = `call ${++last}`;
    send({ id, method, params });
    const { result, error } = await eventually(() => received.find((each) => each.id === id) ?? false);
    assert.equal(error, undefined);
    return result;
  };
  await call("initialize", { protocolVersion: 2, info: { name: "test", version: "1" } });
  return {
    call,
    async answer(sessionId, optionId) {
      await call("session/resume", { sessionId });
      const isQuestion = ({ method }) => method === "session/request_permission";
      const { id } = await eventually(() => received.find(isQuestion) ?? false);
      send({ id, result: { outcome: { outcome: "selected", optionId } } });
    },
  };
}

export const sessionIs = (box, id, state) =>
  eventually(async () => (await box.json("sessions")).find((each) => each.session_id === id)?.state === state);

// A bot that hears `platform.me`. `sees` waits for a post that no earlier call has returned.
export async function withBot(t, platform, script, { options = [], ...rest } = {}) {
  const box = await withGateway(t, script, rest);
  if (platform.certificate) box.env.SSL_CERT_FILE = platform.certificate;
  box.defer(() => assert.deepEqual(platform.faults, []));
  const made = await box.add(
    platform.kind,
    ["--url", platform.url, "--sender", platform.me, ...options],
    platform.tokens,
  );
  await platform.subscribe?.(async () => (await box.channel(platform.kind)).address, made);
  const seen = new Set();
  const sees = (pattern) =>
    eventually(async () => {
      const posts = await platform.posts();
      const post = posts.find(({ id, text }) => !seen.has(id) && pattern.test(text));
      assert.ok(post, `no new ${pattern} in ${JSON.stringify(posts.map(({ text }) => text.slice(0, 300)))}`);
      seen.add(post.id);
      return post;
    });
  return { ...box, sees };
}
