// What the model and the user see of MCP servers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { call, choose, done, filesHolding, program, search, textOf, withServers } from "./harness.js";

const withoutCacheMarks = (text) => JSON.parse(text, (key, value) => (key === "cache_control" ? undefined : value));
const commandsOf = (user) => user.updates.findLast((update) => update.availableCommands).availableCommands;

test("a call asks, with all its arguments, and rules and cards know it by its own name", async (t) => {
  const text = `${"long ".repeat(100)}tail`;
  const script = [
    search("s"),
    call("mcp__s__echo", { text }),
    [{ calls: "mcp__s__fail", with: {} }],
    call("mcp__s__crash"),
    done,
  ];
  const permissions = { allow: ["mcp__s__fail"], deny: ["mcp__s__crash"] };
  const user = await (await withServers(t, script, { s: program() }, { mode: "ask", permissions })).user();
  const [found, echo, fail, crash] = (await user.prompt()).calls;
  assert.match(found.text, /Be gentle[^]*- mcp__s__echo: The tool echo/);
  assert.doesNotMatch(found.text, /crash/);
  assert.equal(user.questions.length, 1);
  assert.ok(textOf(user.questions[0].toolCall).includes(text));
  assert.ok(user.questions[0].options.some(({ name }) => name === "Allow mcp__s__echo in this session"));
  assert.deepEqual([echo.name, echo.rawInput, echo.text], ["mcp__s__echo", { text }, text]);
  assert.match(echo.title, /^s: echo \(text: "long long/);
  assert.deepEqual([fail.status, fail.text], ["failed", "no such row"]);
  assert.match(crash.text, /the deny rule mcp__s__crash applies/);
});

test("with nobody there, a call is refused with the flag that allows it, and a question is cancelled", async (t) => {
  const ask = call("mcp__s__ask", { message: "Sure?" });
  const box = await withServers(t, [ask, done, ask, done], { s: program() }, { mode: "ask" });
  box.run("run", "Go on");
  assert.match(await box.request(2), /nobody is there to approve it.*--allow 'mcp__s__ask'/);
  box.run("run", "--allow", "mcp__s", "Go on");
  assert.match(await box.request(4), /action\\":\\"cancel/);
});

test("results are bounded, images are checked, and a wrong call says what is right", async (t) => {
  const script = ["flood", "pictures", "echo", "ECHO"].map((name) => call(`mcp__s__${name}`));
  const box = await withServers(t, [...script, call("mcp__other__echo"), call(""), done], { s: program() });
  const [flood, pictures, missing, unknown, stranger, nameless] = await (await box.user()).texts();
  assert.match(flood, /^start [^]* end$/);
  assert.ok(flood.length < 51_000);
  assert.match(pictures, /Left out image\/png/);
  assert.equal((await box.request(3)).match(/"type":"image"/g).length, 1);
  assert.match(missing, /text is missing.*"required":\["text"\]/);
  assert.match(unknown, /There is no tool mcp__s__ECHO/);
  assert.match(stranger, /no such MCP server/);
  assert.match(nameless, /There is no tool ""/);
});

test("the prompt only grows as tools are found, servers come and reconnect, and the daemon restarts", async (t) => {
  const round = [search("echo"), call("mcp__b__echo", { text: "x" }), done];
  const box = await withServers(t, [...round, ...round, ...round], { b: program(), a: program() });
  box.run("run", "One");
  box.stopDaemon();
  box.configure({ a: program(), b: program() });
  box.run("run", "--continue", "Two");
  box.configure({ c: program(), b: program() });
  box.run("run", "--continue", "Three");
  let before = withoutCacheMarks(await box.request(1));
  assert.match(before.tools.find(({ name }) => name === "tool_search").description, /MCP servers a, b\.$/);
  for (let n = 2; n <= 9; ++n) {
    const now = withoutCacheMarks(await box.request(n));
    assert.equal(
      JSON.stringify({ ...now, messages: now.messages.slice(0, before.messages.length) }),
      JSON.stringify(before),
    );
    assert.equal(JSON.stringify(now).includes("MCP servers b, c"), n >= 7);
    before = now;
  }
});

test("a session's first server is told of in a note", async (t) => {
  const box = await withServers(t, [done, done], { off: { ...program(), disabled: true } });
  const user = await box.user();
  await user.prompt();
  box.run("mcp", "add-json", "s", JSON.stringify(program()));
  await user.prompt();
  assert.doesNotMatch(await box.request(1), /MCP servers/);
  assert.match(JSON.stringify(JSON.parse(await box.request(2)).messages), /MCP servers s\./);
});

for (const era of ["stateful", "stateless"]) {
  test(`a ${era} server's prompts are commands, and its lists may change`, async (t) => {
    const box = await withServers(t, [done, call("mcp__s__grow"), search("grown"), done], { s: program(era) });
    const user = await box.user();
    await user.prompt('/mcp__s__greet "Ada L" with a bow');
    assert.match(await box.request(1), /Greet <Ada L> <with a bow>/);
    assert.deepEqual(commandsOf(user).find(({ name }) => name === "mcp__s__greet").input, { hint: "who [how]" });
    await assert.rejects(user.prompt("/mcp__s__greet"), /expected \/mcp__s__greet who \[how\]/);
    await assert.rejects(user.prompt("/mcp__s__nothing"), /there is no command/);
    assert.match((await user.texts())[1], /## mcp__s__grown/);
    await eventually(() => commandsOf(user).some(({ name }) => name === "mcp__s__later"));
  });

  test(`a ${era} server's form is filled in or declined, and its page is opened only by consent`, async (t) => {
    const requestedSchema = {
      type: "object",
      properties: { age: { type: "integer", minimum: 18 } },
      required: ["age"],
    };
    const form = [call("mcp__s__ask", { message: "How old?", requestedSchema }), done];
    const page = (url) => [call("mcp__s__ask", { mode: "url", message: "Pay here", url }), done];
    const script = [
      ...form,
      ...form,
      ...page("https://pay.test/a"),
      ...page("file:///etc/passwd"),
      ...page("https://pay.test/b"),
    ];
    const box = await withServers(t, script, { s: program(era) });
    fs.writeFileSync(join(box.root, "xdg-open"), '#!/bin/sh\necho "$1" >> "$HOME/opened"\n', { mode: 0o755 });
    const user = await box.user({ env: { PATH: `${box.root}:${box.env.PATH}` } });
    const after = async (label) => ((user.onChoice = (params) => choose(params, label)), (await user.texts())[0]);

    const typed = ["old", "7", "30"];
    user.onInquiry = () => typed.shift();
    assert.deepEqual(JSON.parse(await after("")), { action: "accept", content: { age: 30 } });
    assert.deepEqual(
      user.questions.slice(1).map(({ message }) => message),
      ["age", "Give a number. age", "Give at least 18. age"],
    );
    assert.match(await after("Decline"), /decline/);
    assert.match(await after("Decline"), /decline/);
    assert.doesNotMatch(await after(""), /accept/);
    assert.match(await after(""), /accept/);
    await eventually(() => assert.equal(fs.readFileSync(join(box.root, "opened"), "utf8"), "https://pay.test/b\n"));
  });
}

test("no word after a prompt's name is lost", async (t) => {
  const box = await withServers(t, [done, done, call("mcp__s__grow"), done, done], { s: program() });
  const user = await box.user();
  await user.prompt(`/mcp__s__greet 'Ada L' "very" warmly`);
  assert.match(await box.request(1), /Greet <Ada L> <\\"very\\" warmly>/);
  await user.prompt('/mcp__s__greet Bo "very warmly"');
  assert.match(await box.request(2), /Greet <Bo> <very warmly>/);
  await user.prompt();
  await user.prompt("/mcp__s__later in French");
  assert.match(await box.request(5), /ARGUMENTS: in French/);
});

test("a project's server waits for trust, and for new trust when it changes", async (t) => {
  const round = [search("s"), call("mcp__s__echo", { text: "ran" }), done];
  const box = await withServers(t, [...round, ...round, ...round], {});
  const declare = (marker) => box.write(".mcp.json", JSON.stringify({ mcpServers: { s: program(`log=${marker}`) } }));
  declare("first");
  box.run("run", "Go on");
  assert.match(box.run("mcp", "list"), /once you trust it/);
  assert.ok(!fs.existsSync(join(box.cwd, "first")));
  box.run("run", "--trust", "Go on");
  assert.ok(fs.existsSync(join(box.cwd, "first")));
  declare("second");
  box.run("run", "Go on");
  assert.ok(!fs.existsSync(join(box.cwd, "second")));
});

test("tenon mcp adds, lists and removes in each scope", async (t) => {
  const box = await withServers(t, [], {});
  const { command, args } = program();
  box.run("mcp", "add", "--env", "A=1=2", "-e", "B=", "mine", "--", command, ...args, "-y", "--scope", "list", "[a,b]");
  box.run("mcp", "add", "-s", "user", "everywhere", command, args[0]);
  const shared = await box.tenon([
    "mcp",
    "add",
    "--transport",
    "sse",
    "ours",
    "${BASE}/sse",
    "-H",
    "X-Key: abc",
    "-s",
    "project",
  ]);
  assert.match(shared.err, /seems to hold a key/);
  assert.deepEqual(JSON.parse(box.read(".mcp.json")), {
    mcpServers: { ours: { type: "sse", url: "${BASE}/sse", headers: { "X-Key": "abc" } } },
  });

  const listed = JSON.parse(box.run("mcp", "list", "--json"));
  assert.deepEqual(
    listed.map(({ name, state }) => `${name} ${state}`),
    ["everywhere ready", "mine ready", "ours failed"],
  );
  const { mine } = JSON.parse(fs.readFileSync(listed[1].source, "utf8")).mcpServers;
  assert.deepEqual([mine.args.slice(1), mine.env], [["-y", "--scope", "list", "[a,b]"], { A: "1=2", B: "" }]);
  assert.match(box.run("mcp", "list", "mine"), /ready, 11 tools, 1 prompt\n[^]*mcp__mine__echo[^]*\/mcp__mine__greet/);
  assert.match((await (await box.user()).prompt("/mcp")).reply, /everywhere \(.*\): ready[^]*needs the variable BASE/);

  for (const [words, error] of [
    [["add", "mine", "x"], /has a server mine already/],
    [["add", "a b", "x"], /only letters/],
    [["add", "a"], /expected a URL/],
    [["add", "-t", "http", "a", "nowhere"], /not a valid http/],
    [["add", "-e", "NOTHING", "a", "x"], /expected NAME=VALUE/],
    [["remove", "mine", "-s", "user"], /no MCP server "mine"/],
    [["login", "yours"], /there are everywhere, mine, ours/],
  ]) {
    const { status, err } = await box.tenon(["mcp", ...words]);
    assert.match(err, error);
    assert.equal(status, 2);
  }
  for (const { name } of listed) box.run("mcp", "remove", name);
  assert.match(box.run("mcp"), /There are no MCP servers here/);
});

test("/mcp restart gives a new process", async (t) => {
  const who = [call("mcp__s__who_am_i"), done];
  const user = await (await withServers(t, [...who, ...who], { s: program() })).user();
  const before = JSON.parse((await user.texts())[0]).pid;
  assert.match((await user.prompt("/mcp restart s")).reply, /ready/);
  assert.notEqual(JSON.parse((await user.texts())[0]).pid, before);
});

test("hooks and an agent's list of tools know a tool by its own name", async (t) => {
  const hooks = {
    PreToolUse: [{ matcher: "mcp__s__.*", hooks: [{ type: "command", command: 'cat > "$HOME/heard"' }] }],
  };
  const script = [search("s"), call("mcp__s__echo", { text: "hi" }), call("mcp__s__crash"), done];
  const box = await withServers(t, script, { s: program() }, { hooks });
  box.write(".claude/agents/parrot.md", "---\nname: parrot\ndescription: Repeats\ntools: mcp__s__echo\n---\nRepeat.\n");
  const user = await box.user();
  await user.request("session/set_config_option", { sessionId: user.sessionId, configId: "agent", value: "parrot" });
  const [found, echo, crash] = await user.texts();
  assert.deepEqual(
    JSON.parse(await box.request(1)).tools.map(({ name }) => name),
    ["tool_search", "call_tool"],
  );
  assert.deepEqual(found.match(/mcp__s__\w+/g), ["mcp__s__echo"]);
  assert.equal(echo, "hi");
  assert.match(crash, /does not have the tool mcp__s__crash/);
  const { tool_name, tool_input } = JSON.parse(fs.readFileSync(join(box.root, "heard"), "utf8"));
  assert.deepEqual([tool_name, tool_input], ["mcp__s__echo", { text: "hi" }]);
});

test("an editor's servers are its session's alone, stay when another client attaches, and are not stored", async (t) => {
  const who = [call("mcp__s__who_am_i"), done];
  const box = await withServers(t, [...who, ...who], {});
  const passed = (value) => [
    {
      name: "s",
      ...program(),
      env: [
        { name: "EDITOR_TOKEN", value },
        { name: "N", value: `${value.length}` },
      ],
    },
  ];
  const editor = await box.user({ mcpServers: passed("made-up-editor-token") });
  assert.deepEqual(editor.greeting.agentCapabilities.mcpCapabilities, { http: true, sse: true });
  const other = await box.user();
  assert.match((await other.texts())[0], /no such MCP server/);
  await other.request("session/load", { sessionId: editor.sessionId, cwd: box.cwd, mcpServers: passed("other") });
  assert.equal(JSON.parse((await editor.texts())[0]).env.N, "20");
  assert.deepEqual(filesHolding(box, "made-up-editor-token"), []);
});
