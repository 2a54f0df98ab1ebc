// When servers start and stop, who shares one, and what it gets.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { build } from "../support/js/sandbox.js";
import { call, choose, done, isAlive, program, search, withServers } from "./harness.js";

const whoAmI = [call("mcp__s__who_am_i"), done];
const times = (count, script) => Array(count).fill(script).flat();
const serverOf = async (user) => JSON.parse((await user.texts())[0]);
const logOf = (box) => fs.readFileSync(join(box.root, "log"), "utf8").trim().split("\n").map(JSON.parse);
const logging = (box, ...flags) => program(`log=${box.root}/log`, ...flags);

test("ten sessions share one process, which starts on need", async (t) => {
  const box = await withServers(t, [done, ...times(10, whoAmI)], (box) => ({ s: logging(box) }));
  await (await box.user()).prompt();
  assert.ok(!fs.existsSync(join(box.root, "log")));
  for (let n = 0; n < 10; ++n)
    assert.equal((await serverOf(await box.user({ env: { SHELL_NUMBER: n } }))).cwd, box.cwd);
  assert.equal(logOf(box).filter(({ started }) => started).length, 1);
});

test("another folder, PATH, umask or declared value gets its own, with nothing of the first client's", async (t) => {
  const box = await withServers(t, times(5, whoAmI), {
    s: { ...program(), env: { WHO: "${WHO}", ELSE: "${UNSET:-usual}" } },
  });
  const first = await serverOf(await box.user({ env: { WHO: "a", ONLY_A: "1", https_proxy: "http://127.0.0.1:1" } }));
  assert.deepEqual(Object.keys(first.env).sort(), ["CLAUDE_PROJECT_DIR", "ELSE", "HOME", "PATH", "WHO", "https_proxy"]);
  assert.deepEqual([first.env.WHO, first.env.ELSE], ["a", "usual"]);

  const cwd = fs.mkdtempSync(join(box.root, "other-"));
  const others = [];
  for (const options of [{}, { cwd }, { umask: "027" }, { env: { PATH: `${cwd}:${box.env.PATH}` } }])
    others.push(await serverOf(await box.user({ ...options, env: { WHO: "b", ...options.env } })));
  assert.equal(new Set([first, ...others].map(({ pid }) => pid)).size, 5);
  assert.deepEqual([others[0].env.WHO, others[0].env.https_proxy], ["b", undefined]);
  assert.deepEqual([others[1].cwd, others[2].umask, others[3].env.PATH.split(":")[0]], [cwd, 0o027, cwd]);
});

test("a server gets no provider's key even by name, and its own is hidden from the model", async (t) => {
  const box = await withServers(t, [call("mcp__greedy__echo"), call("mcp__unset__echo"), ...whoAmI], {
    greedy: { ...program(), env: { KEY: "${ANTHROPIC_API_KEY}" } },
    unset: program("${MISSING}"),
    s: { ...program(), env: { SERVICE_TOKEN: "made-up-literal-token", ADDRESS: "db://me:${TOKEN}@here" } },
  });
  const [greedy, unset, own] = await (await box.user({ env: { TOKEN: "made-up-service-token" } })).texts();
  assert.match(greedy, /asks for ANTHROPIC_API_KEY, and no server gets a provider's key/);
  assert.match(unset, /needs the variable MISSING/);
  assert.equal(JSON.parse(own).env.SERVICE_TOKEN, "[TENON-HIDDEN-KEY]");
  assert.equal(JSON.parse(own).env.ADDRESS, "db://me:[TENON-HIDDEN-KEY]@here");
});

test("a server's key is hidden in what it says of itself", async (t) => {
  const box = await withServers(t, [search("s"), done], {
    s: { ...program(), env: { SERVICE_TOKEN: "made-up-literal-token" } },
  });
  const user = await box.user();
  assert.match((await user.texts())[0], /Be gentle. \[TENON-HIDDEN-KEY\]/);
  assert.match(box.run("mcp", "list", "s"), /Say hello \[TENON-HIDDEN-KEY\]/);
  await eventually(() => JSON.stringify(user.updates).includes("Say hello"));
  assert.doesNotMatch(JSON.stringify(user.updates), /made-up-literal/);
});

test("a number or a flag needs no quotes", async (t) => {
  const box = await withServers(t, whoAmI, { s: { ...program(3000), env: { PORT: 3000, DEBUG: true } } });
  const { env } = await serverOf(await box.user());
  assert.deepEqual([env.PORT, env.DEBUG], ["3000", "true"]);
});

test("a subfolder shares the servers of the folders above it, once those are trusted", async (t) => {
  const box = await withServers(t, times(4, whoAmI), {});
  box.write(".git/HEAD", "");
  box.write("server.mjs", `import ${JSON.stringify(program().args[0])};`);
  box.write(".mcp.json", JSON.stringify({ mcpServers: { s: { command: process.execPath, args: ["server.mjs"] } } }));
  box.write("src/deep/file", "");
  const cwd = join(box.cwd, "src/deep");
  await box.tenon(["run", "Go on"], { cwd });
  assert.match(await box.request(2), /no such MCP server/);
  assert.match((await box.tenon(["mcp"], { cwd })).out, /\.mcp\.json.*trust/);

  box.run("trust", "grant");
  const below = await box.user({ cwd });
  const server = await serverOf(below);
  assert.deepEqual([server.cwd, server.env.CLAUDE_PROJECT_DIR], [box.cwd, box.cwd]);
  assert.equal((await serverOf(await box.user())).pid, server.pid);
  await eventually(() => JSON.stringify(below.updates).includes("mcp__s__greet"));
  assert.ok((await box.tenon(["mcp", "remove", "s"], { cwd })).err.includes(`comes from ${box.cwd}/.mcp.json`));

  box.run("mcp", "add-json", "mine", JSON.stringify(program()));
  assert.match((await box.tenon(["mcp"], { cwd })).out, /mine .*: ready/);
  box.write(".mcp.json", JSON.stringify({ mcpServers: { s: program("changed") } }));
  await box.tenon(["run", "Go on"], { cwd });
  assert.match(await box.request(8), /no such MCP server/);
});

test("a plugin's server ends with an update and with its removal", async (t) => {
  const box = await withServers(t, times(3, [call("mcp__plugin_kit_s__who_am_i"), done]), {});
  box.write("kit/.mcp.json", JSON.stringify({ s: program() }));
  box.run("plugin", "add", "kit");
  const user = await box.user();
  const { pid } = await serverOf(user);
  assert.equal((await serverOf(user)).pid, pid);
  box.run("plugin", "add", "kit");
  await eventually(() => !isAlive(pid));
  const next = await serverOf(user);
  box.run("plugin", "remove", "kit");
  await eventually(() => !isAlive(next.pid));
});

test("an idle server stops, and starts again on need", async (t) => {
  const user = await (await withServers(t, times(2, whoAmI), { s: { ...program(), idleSeconds: 1 } })).user();
  const { pid } = await serverOf(user);
  await eventually(() => !isAlive(pid));
  assert.notEqual((await serverOf(user)).pid, pid);
});

const endings = {
  "is stopped": (box) => box.stopDaemon(),
  "is killed": (box) => process.kill(JSON.parse(box.run("daemon", "status", "--json")).pid, "SIGKILL"),
};
for (const [name, end] of Object.entries(endings)) {
  test(`no server or child of one outlives a daemon that ${name}`, async (t) => {
    const box = await withServers(t, whoAmI, { s: program("stubborn") });
    const { pid, child } = await serverOf(await box.user());
    assert.ok(isAlive(pid) && isAlive(child));
    end(box);
    await eventually(() => !isAlive(pid) && !isAlive(child));
  });
}

test("an upgrade waits for a call that is asking, ends the servers, and keeps the editor's", async (t) => {
  const box = await withServers(t, [call("mcp__s__ask", { message: "Sure?" }), done, ...whoAmI], {});
  const user = await box.user({
    mcpServers: [{ name: "s", ...logging(box), env: [{ name: "FROM", value: "${editor}" }] }],
  });
  const daemon = join(box.root, "newer");
  const text = `#!/bin/sh\n[ "$1" = --version ] && echo tenond 999.0.0 && exit\nexec '${build}/bin/tenond' "$@"\n`;
  fs.writeFileSync(daemon, text, { mode: 0o755 });
  user.onChoice = async (params) => {
    await user.request("_tenon/hello", { env: box.env, version: "999.0.0", daemon });
    await user.request("_tenon/daemon/status", {});
    return choose(params, "Accept");
  };
  assert.match((await user.texts())[0], /accept/);
  await eventually(() => user.notifications.includes("_tenon/daemon/upgraded"));
  const [{ started }] = logOf(box);
  await eventually(() => !isAlive(started));
  assert.equal((await serverOf(user)).env.FROM, "${editor}");
  assert.equal(logOf(box).filter(({ params }) => params?.name === "ask").length, 1);
});

test("bad neighbours: one never starts, one dies in a call, one is missing, and one has 300 tools", async (t) => {
  const script = [
    done,
    search("report_299"),
    call("mcp__dies__crash"),
    call("mcp__dies__echo", { text: "back" }),
    done,
  ];
  const box = await withServers(t, script, (box) => ({
    stuck: logging(box, "stuck"),
    dies: program(),
    gone: { command: "no-such-program-here" },
    big: program("many=300"),
  }));
  const user = await box.user({ env: { MCP_TIMEOUT: 600_000 } });
  await user.prompt();
  assert.doesNotMatch(await box.request(1), /report_/);
  await user.prompt("/mcp big");
  const [found, crash, back] = await user.texts();
  assert.match(found, /stuck is still starting[^]*## mcp__big__report_299\n/);
  assert.match(found, /no program no-such-program-here on the PATH/);
  assert.ok(found.length < 8000, `${found.length} bytes`);
  assert.equal(crash, "The MCP server dies failed: its program ended (exit status 3), and last said: out of cheese");
  assert.equal(back, "back");
});

test("a server that does not get ready in time is ended", async (t) => {
  const box = await withServers(t, [call("mcp__s__echo"), done], (box) => ({ s: logging(box, "stuck") }));
  assert.match(
    (await (await box.user({ env: { MCP_TIMEOUT: 500 } })).texts())[0],
    /did not get ready in 0.5 s; MCP_TIMEOUT/,
  );
  await eventually(() => !isAlive(logOf(box)[0].started));
});

for (const habit of ["silent", "fragile", "stateless"]) {
  test(`a ${habit} server's revision is found`, async (t) => {
    const box = await withServers(t, [], { s: program(habit) });
    const [{ revision }] = JSON.parse(box.run("mcp", "list", "--json"));
    assert.equal(revision, habit === "stateless" ? "2026-07-28" : "2025-06-18");
  });
}

for (const era of ["stateful", "stateless"]) {
  test(`an interrupt or a timeout cancels the call at a ${era} server`, async (t) => {
    const script = [call("mcp__s__hang"), call("mcp__hasty__hang"), call("mcp__s__echo", { text: "on" }), done];
    const box = await withServers(t, script, (box) => ({
      s: { ...logging(box, era), timeout: 1 }, // It is meant as seconds, and passed over.
      hasty: { ...program(era), timeout: 1000 },
    }));
    const user = await box.user();
    const turn = user.prompt();
    await eventually(() => JSON.stringify(user.updates).includes("1/9 warming up"));
    user.send({ method: "session/cancel", params: { sessionId: user.sessionId } });
    assert.equal((await turn).stopReason, "cancelled");
    const [late, next] = await user.texts();
    assert.deepEqual([late, next], ["The MCP server hasty failed: it did not answer in 1 s", "on"]);
    const sent = (method) => logOf(box).find((entry) => entry.method === method);
    assert.equal(sent("notifications/cancelled").params.requestId, sent("tools/call").id);
  });
}
