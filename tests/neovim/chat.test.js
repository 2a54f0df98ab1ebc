// Writing, sending and reading.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { calls, edits, holding, reads, runs, says, setUp } from "./neovim.js";

test("nothing loads until the first use, and no key is taken", async (t) => {
  const { nvim } = await setUp(t, []);
  const loaded = "return vim.tbl_filter(function(name) return name:find('^tenon') end, vim.tbl_keys(package.loaded))";
  assert.deepEqual(await nvim.lua(loaded), []);
  assert.equal(await nvim.status(), "");
  assert.deepEqual(await nvim.lua(loaded), ["tenon"]);
  await nvim.keys(":nmap gt <lt>Plug>(tenon-toggle)<CR>gt");
  await nvim.shows("ask · claude");
  const ours = (await nvim.call("nvim_get_keymap", "n")).filter((map) => /Tenon/.test(map.rhs));
  assert.ok(ours.length > 10 && ours.every((map) => map.lhs.startsWith("<Plug>(tenon-")));
  await nvim.keys("<Esc>gt");
  await eventually(async () => assert.equal(await nvim.eval("winnr('$')"), 1));
});

test("a reply streams while the user types, and reasoning and output are folded", async (t) => {
  const thought = "First I look at the file, as one always should before one answers.\nA hidden second thought.";
  const script = [[{ thinks: thought }, ...reads("a.txt")], holding("It is **bo", "ld** and `code`.")];
  const { box, nvim } = await setUp(t, script, { "a.txt": "alpha\nbeta\n" });
  await nvim.lua(`_G.heard = {}
    vim.api.nvim_create_autocmd("User", { pattern = "TenonTurn*", callback = function(event)
      table.insert(heard, event.match .. (event.data.stop or ""))
    end })`);
  await nvim.keys(":Tenon<CR>What is in it?<C-s>next thought");
  await nvim.shows("It is **bo");
  assert.equal(await nvim.status(), "tenon: working");
  box.release();
  await nvim.shows("It is bold and code.");
  await nvim.rests();
  assert.deepEqual([await nvim.draft(), await nvim.eval("mode()")], ["next thought", "i"]);
  assert.match(await nvim.screen(), /❯ What is in it\?[^]*∴ First I look[^]*● Read a.txt · 2 lines/);
  assert.doesNotMatch(await nvim.screen(), /hidden second|beta/);
  await nvim.shows(/\d+% context/);
  await nvim.onRow("Read a.txt", "<CR>");
  await nvim.shows("beta");
  await nvim.keys("zR");
  await nvim.shows("A hidden second thought.");
  assert.deepEqual(await nvim.lua("return heard"), ["TenonTurnStart", "TenonTurnEndend"]);

  await nvim.keys("q<Cmd>Tenon<CR>");
  await nvim.shows("It is bold and code.");
  await nvim.hides("beta");
  await nvim.command("Tenon copy");
  assert.equal(await nvim.eval("@\""), "It is **bold** and `code`.\n");
});

test("a reader who has scrolled up is left there", async (t) => {
  const lines = Array.from({ length: 120 }, (_, n) => `line ${n}\n`).join("");
  const { box, nvim } = await setUp(t, [holding(lines, "The end.")]);
  await nvim.send("Count");
  await nvim.onRow("line 119", "[[");
  await nvim.shows("❯ Count");
  box.release();
  await eventually(async () => assert.match(await nvim.chat(), /The end/));
  await nvim.shows("❯ Count");
  await nvim.keys("G");
  await nvim.shows("The end.");
});

test("text stays text", async (t) => {
  const hostile = "%{execute('let g:ran=1')} \u001b]52;c;eA==\u0007 \u202e\nvim: set ft=c:\n```lua\nlocal open = 1";
  const { nvim } = await setUp(t, [says(hostile), says("**Still** styled")]);
  await nvim.send("100% %{execute('let g:ran=1')}");
  await nvim.shows("^[]52;c;eA==^G <202e>");
  await nvim.shows(/100% %{execute.*context · \$/);
  await nvim.rests();
  await nvim.lua(`vim.fn.setline(1, "caf\\233 日本語")`);
  await nvim.keys("<CR>");
  await nvim.shows(/❯ caf\uFFFD 日本語[^]*│Still styled/);
  assert.deepEqual(await nvim.eval("[exists('g:ran'), getbufvar('tenon://chat', '&ft')]"), [0, "tenon-chat"]);
});

test("@ and / complete, and commands run", async (t) => {
  const { box, nvim } = await setUp(t, [says("Seen.")], { "src/parser.c": "int marker;\n", "my notes.md": "x\n" });
  await nvim.keys(":Tenon<CR>Look at @spar");
  await nvim.shows("src/parser.c");
  await nvim.keys("<C-n><C-y> and @note");
  await nvim.shows("my notes.md");
  await nvim.keys("<C-n><C-y>");
  await nvim.holds("tenon://prompt", 'Look at @src/parser.c and @"my notes.md"');
  await nvim.keys("<C-s>");
  assert.match(await box.request(1), /int marker;/);
  await nvim.shows("Seen.");
  await nvim.keys("/comp");
  await nvim.shows(/\/compact +Replace the earlier/);
  await nvim.keys("<C-u>/mode plan<C-s>");
  await nvim.shows("plan · claude");
  await nvim.keys("<S-Tab>");
  await nvim.shows("ask · claude");
  await nvim.keys("!echo mine-$((6*7))<C-s>");
  await nvim.shows("mine-42");
  await nvim.command("Tenon rename Parsing");
  await nvim.shows(/│Parsing +\d+% context/);
  await nvim.command("Tenon effort");
  await nvim.picks("  high");
  await nvim.shows(/claude\S* · high/);
  const complete = (line) => nvim.lua("return vim.fn.getcompletion(..., 'cmdline')", line);
  assert.deepEqual(await complete("Tenon com"), ["commit", "compact"]);
  assert.deepEqual(await complete("Tenon mode a"), ["accept-edits", "ask", "auto"]);
  assert.deepEqual(await complete("1Tenon add s"), ["src/"]);
});

test("what cannot be sent comes back", async (t) => {
  const { nvim } = await setUp(t, []);
  for (const [text, why] of [["/compcat", "there is no command"], ["/mode nonsense", "nonsense"]]) {
    await nvim.send(text);
    await nvim.tells(why);
    await nvim.holds("tenon://prompt", text);
    await nvim.keys("dd");
  }
  await nvim.command("Tenon fix the bug");
  await nvim.tells("there is no command fix");
});

test("a missing program is explained, and loses nothing", async (t) => {
  const { nvim } = await setUp(t, []);
  await nvim.lua("require('tenon').setup({ program = '/nowhere/tenon', side = 'up' })");
  await nvim.send("Precious words");
  await nvim.tells("cannot find the program /nowhere/tenon");
  await nvim.holds("tenon://prompt", "Precious words");
  await nvim.command("checkhealth tenon");
  assert.match(await nvim.lines(), /WARNING.*side must be[^]*ERROR.*cannot find the program/);
  await nvim.command("bwipeout | unlet g:tenon | checkhealth tenon");
  assert.match(await nvim.lines(), /OK.* daemon: tenond/);
});

test("messages steer, queue, and come back on an interrupt", async (t) => {
  const script = [holding("One.", ""), holding("Two.", ""), holding("Three.", "")];
  const { box, nvim } = await setUp(t, script);
  await nvim.send("Start");
  await nvim.shows("One.");
  await nvim.send("Later", "<C-q>");
  await nvim.send("Last", "<C-q>");
  await nvim.send("Now");
  await nvim.shows(/queued: Later[^]*queued: Last/);
  await nvim.shows("next: Now");
  await nvim.onRow("queued: Later", "<CR>");
  await nvim.picks("Edit it");
  await nvim.enters("Later␤and better");
  await nvim.shows("queued: Later and better");
  box.release();
  assert.match(await box.request(2), /Now/);
  assert.doesNotMatch(await box.request(2), /Later/);
  await nvim.shows("Two.");
  box.release();
  assert.match(await box.request(3), /Later\\nand better/);
  await nvim.shows("Three.");
  await nvim.keys("<C-c>");
  await nvim.shows("Interrupted.");
  await nvim.holds("tenon://prompt", "Last");
});

test("to-dos show, and can be ticked", async (t) => {
  const todos = ["Read", "Write", "Test"].map((content, n) => ({ content, status: n ? "pending" : "completed" }));
  const { nvim } = await setUp(t, [calls("todo", { todos }), says("Ok")]);
  await nvim.send("Plan");
  await nvim.shows(/1 of 3 done[^]*✓ Read[^]*○ Write/);
  await nvim.onRow("○ Write", "<CR>");
  await nvim.shows(/2 of 3 done[^]*✓ Write/);
});

test("gf opens a path at its line, beside the panel", async (t) => {
  const { nvim } = await setUp(t, [says("See `src/b.c:3`, or src/b.c.")], { "src/b.c": "1\n2\n3\n" });
  await nvim.send("Where?");
  await nvim.onRow("src/b.c:3", "gf");
  assert.deepEqual(await nvim.eval("[expand('%:.'), line('.'), winnr('$')]"), ["src/b.c", 3, 3]);
  await nvim.command("enew");
  await nvim.onRow("src/b.c.", "gf");
  assert.equal(await nvim.eval("expand('%:.')"), "src/b.c");
});

test("ranges, diagnostics, the quickfix list and other files go into the message", async (t) => {
  const { box, nvim } = await setUp(t, [says("Ok")], { "a b.c": "one\ntwo\nthree\n", "c.c": "whole file\n" });
  fs.writeFileSync(join(box.root, "outside.txt"), "from outside\n");
  await nvim.command("edit a\\ b.c");
  await nvim.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace("t"), 0, { { lnum = 2, col = 0, message = "bad" } })
    vim.fn.setqflist({ { filename = "c.c", lnum = 1, text = "undefined" } })`);
  await nvim.keys("jV:Tenon add<CR><Esc><C-w>h:Tenon add diagnostics<CR><Esc>:Tenon add quickfix<CR><Esc>");
  await nvim.keys(":Tenon add c.c<CR><Esc>:Tenon add ../outside.txt<CR><Esc>:new<CR>ischeme<Esc>:Tenon add<CR>Go<C-s>");
  await nvim.shows(/│Ok/);
  const sent = await box.request(1);
  for (const part of ["two", "a b.c:3: error: bad", "c.c:1: undefined", "whole file", "from outside", "scheme"]) {
    assert.ok(sent.includes(part), `${part} is not in ${await nvim.chat()}`);
  }
  assert.doesNotMatch(sent, /\\tthree/);
});

test("a command can be watched, typed into, sent to the background and stopped", async (t) => {
  const job = calls("bash", { command: "sed -u s/^/got-/", background: true });
  const { nvim } = await setUp(t, [runs("echo ready; sleep 600"), job, says("Started.")]);
  await nvim.command("Tenon mode bypass");
  await nvim.send("Serve");
  await nvim.shows(/◐ Run echo ready.*\n.*│ +ready/);
  await nvim.command("Tenon jobs");
  await nvim.picks("running now");
  await nvim.picks("background");
  await nvim.shows("Started.");
  await nvim.command("Tenon jobs");
  await nvim.picks("sed");
  await nvim.picks("Watch it");
  await nvim.shows("tenon://job/");
  await nvim.keys("ihello<CR><Esc>");
  await nvim.shows("got-hello");
  await nvim.command("Tenon jobs");
  await nvim.picks("sed");
  await nvim.picks("Stop it");
  await nvim.shows(/got-hello.*\n\[.+\]/);
});

test("the panel survives having its buffers deleted, and does not keep Neovim open", async (t) => {
  const { nvim } = await setUp(t, [says("Remembered.")]);
  await nvim.send("Hello");
  await nvim.shows("Remembered.");
  await nvim.command("exe 'bdelete' bufnr('tenon://chat') | exe 'bwipeout' bufnr('tenon://prompt')");
  await nvim.keys(":Tenon<CR><Esc>");
  await nvim.shows("Remembered.");
  await nvim.keys("<C-w>h:q<CR>");
  assert.deepEqual(await nvim.ended, [0, null]);
});

test("a turn goes on behind the command-line window, and in two tab pages", async (t) => {
  const script = [[...holding("Look.", ""), ...reads("a.txt")], edits("a.txt", "old", "new"), says("Done.")];
  const { box, nvim } = await setUp(t, script);
  await nvim.command("edit a.txt | Tenon mode accept-edits");
  await nvim.send("Go");
  await nvim.shows("Look.");
  await nvim.keys(":tabnew<CR>:Tenon<CR><Esc>q:");
  await nvim.shows("[Command Line]");
  box.release();
  await nvim.shows("Done.");
  await nvim.keys(":q<CR>:q<CR>");
  await nvim.holds("a.txt", "new");
  await eventually(async () => assert.deepEqual(await nvim.eval("[tabpagewinnr(1, '$'), winnr('$')]"), [3, 1]));
});

test("the clipboard's image is attached for as long as its label is there", async (t) => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const { box, nvim } = await setUp(t, [says("None."), says("A dot.")]);
  fs.writeFileSync(join(box.root, "xclip"), `#!/bin/sh\necho ${png} | base64 -d\n`, { mode: 0o755 });
  await nvim.command("let $PATH = $HOME .. ':' .. $PATH | Tenon add image");
  await nvim.holds("tenon://prompt", "[image.png #1] ");
  await nvim.keys("<Esc>ccNo picture<C-s>");
  assert.doesNotMatch(await box.request(1), /image\/png/);
  await nvim.command("Tenon add image");
  await nvim.holds("tenon://prompt", "[image.png #2] ");
  await nvim.keys("<C-s>");
  assert.match(await box.request(2), /image\/png/);
});

test("code is coloured as it streams, where there is a parser", async (t) => {
  const { box, nvim } = await setUp(t, [holding("```lua\nlocal a\n", 'b = "text"\n```')]);
  if (!(await nvim.eval("len(nvim_get_runtime_file('parser/lua.*', 0))"))) return t.skip("this Neovim has no parsers");
  const looksOf = async (text, offset = 0) => {
    const rows = (await nvim.screen()).split("\n");
    const row = rows.findIndex((each) => each.includes(text));
    return nvim.lua("return vim.fn.screenattr(...)", row + 1, rows[row].indexOf(text) + offset + 1);
  };
  await nvim.send("Code");
  await eventually(async () => assert.notEqual(await looksOf("local a"), await looksOf("local a", 5)));
  box.release();
  await eventually(async () => assert.notEqual(await looksOf('"text"'), await looksOf(' "text"')));
});

test("a password for a job is not shown", async (t) => {
  const command = "stty -echo; printf 'Password: '; read word; echo got ${#word} letters; sleep 600";
  const { nvim } = await setUp(t, [calls("bash", { command, background: true, terminal: true }), says("Started.")]);
  await nvim.command("Tenon mode bypass");
  await nvim.send("Log in");
  await nvim.shows("Started.");
  await nvim.command("Tenon jobs");
  await nvim.picks("stty");
  await nvim.picks("Watch it");
  await nvim.shows(/^Password:/m);
  await nvim.keys("i");
  await eventually(async () => (await nvim.eval("mode()")) === "c");
  await nvim.keys("sesame<CR>");
  await nvim.shows("got 6 letters");
  assert.doesNotMatch(await nvim.lines(), /sesame/);
});
