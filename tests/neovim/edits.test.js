// Approvals, questions, and what becomes of edits in the editor.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { acceptingEdits, becomes, numbered, oneEdit, twoHunks } from "./editing.js";
import { calls, cli, edits, reads, runs, says, setUp } from "./neovim.js";

const rewrite = [reads("a.txt"), calls("write", { path: "a.txt", content: twoHunks })];

const diffWindows = (nvim) =>
  nvim.lua(`return vim.iter(vim.api.nvim_tabpage_list_wins(0))
    :filter(function(window) return vim.wo[window].diff end)
    :map(function(window) return table.concat(vim.fn.getbufline(vim.fn.winbufnr(window), 1, "$"), "\\n") .. "\\n" end)
    :totable()`);

test("a proposed edit opens in diff mode, and keys on their way approve nothing", async (t) => {
  const script = [rewrite[0], [{ says: "Wait." }, { holds: true }, ...rewrite[1]], says("Done.")];
  const { box, nvim } = await setUp(t, script, { "a.txt": numbered });
  await nvim.lua(`vim.api.nvim_create_autocmd("User", { pattern = "TenonQuestion", command = "Tenon allow" })`);
  await nvim.keys(":Tenon<CR>Change it<C-s>yes, and");
  await nvim.shows("Wait.");
  box.release();
  await nvim.tells("only just appeared");
  await nvim.reads("? Write a.txt");
  await nvim.keys(" then gy 1<CR>");
  await nvim.holds("tenon://prompt", "yes, and then gy 1\n");
  assert.deepEqual((await diffWindows(nvim)).sort(), [numbered, twoHunks].sort());
  assert.equal(box.read("a.txt"), numbered);

  await nvim.keys("<Esc>gd");
  assert.deepEqual([await nvim.eval("tabpagenr()"), await diffWindows(nvim)], [2, [numbered, twoHunks]]);
  await nvim.keys("gy");
  await nvim.shows("Done.");
  assert.equal(box.read("a.txt"), twoHunks);
  assert.deepEqual(await nvim.eval("[tabpagenr('$'), winnr('$'), bufname()]"), [1, 3, "tenon://prompt"]);
});

test("a command is shown whole, is not allowed unseen, and can be refused with a note", async (t) => {
  const { box, nvim } = await setUp(t, [[{ holds: true }, ...runs("touch made\ntouch more")], says("As you wish.")]);
  await nvim.send("Make it");
  await box.request(1);
  await nvim.command("Tenon close");
  box.release();
  await nvim.tells(":Tenon shows it");
  assert.equal(await nvim.status(), "tenon: needs you");
  await nvim.command("Tenon allow");
  await nvim.tells("here is the question");
  await nvim.reads(/\? Run this command\n.*touch made\n.*touch more/);
  await nvim.command("Tenon answer");
  await nvim.picks("with a note");
  await nvim.picks(/^(No|Reject)/);
  await nvim.enters("use make");
  assert.match(await box.request(2), /use make/);
  assert.ok(!fs.existsSync(join(box.cwd, "made")));
});

test("a command whose start is off the screen says how long it is", async (t) => {
  const { nvim } = await setUp(t, [runs(`touch made${"\n".repeat(80)}true`)]);
  await nvim.send("Make it");
  await nvim.shows(/Run this command: 81 lines in all\n.*1\. Allow/);
});

test("the model's questions take a choice, other words or no answer", async (t) => {
  const ask = (question) => calls("ask", { question, choices: ["crimson", "azure"] });
  const { box, nvim } = await setUp(t, [ask("First?"), ask("Second?"), ask("Third?"), says("Thanks.")]);
  const answerIn = async (n) => JSON.stringify(JSON.parse(await box.request(n)).messages.at(-1));
  await nvim.send("Paint");
  await nvim.reads("2. azure");
  await nvim.onRow("2. azure", "<CR>");
  assert.match(await answerIn(2), /azure/);
  await nvim.reads(/asks\n.*Second\?/);
  await nvim.command("Tenon answer 2 shades of teal");
  assert.match(await answerIn(3), /2 shades of teal/);
  await nvim.reads(/asks\n.*Third\?/);
  await nvim.keys("gn");
  assert.doesNotMatch(await answerIn(4), /azure|crimson/);
  await nvim.shows("Thanks.");
});

test("a project's settings wait for trust, and a plan for approval", async (t) => {
  const plan = calls("present_plan", { plan: "## Way\n\nMend the **hinge**.", steps: ["Mend it"] });
  const files = { ".tenon/config.json": '{"mode": "plan"}' };
  const { nvim } = await setUp(t, [plan, says("Under way.")], files);
  await nvim.send("Plan it");
  await nvim.reads(/\? Trust this project[^]*mode = "plan"/);
  await nvim.keys("gy");
  await nvim.reads("Mend the hinge.");
  await nvim.shows("plan · claude");
  await nvim.command("Tenon answer 2");
  await nvim.shows(/Under way\.[^]*Mend it[^]*auto · claude/);
});

test("changes show in the buffer, and are kept or rejected by hunk", async (t) => {
  const script = [...rewrite, calls("write", { path: "b.txt", content: "fresh\n" }), says("Done.")];
  const { box, nvim } = await acceptingEdits(t, script, { "a.txt": numbered });
  await nvim.command("set noautoread | Tenon ask Change it");
  await nvim.holds("a.txt", twoHunks.trimEnd());
  await becomes(nvim.status, "tenon: 3 changes");
  await nvim.command("Tenon close");
  await nvim.shows(/line 4\nline 5\nfive\n[^]*line 24\nline 25\nline 26/);

  const place = () => nvim.eval("expand('%:t') .. ':' .. line('.')");
  const steps = [["next", "a.txt:5"], ["next", "a.txt:25"], ["next", "b.txt:1"], ["prev", "a.txt:25"]];
  for (const [way, expected] of steps) {
    await nvim.command(`Tenon ${way}`);
    assert.equal(await place(), expected);
  }
  await nvim.command("Tenon reject");
  await nvim.holds("a.txt", numbered.replace("line 5\n", "five\n").trimEnd());
  await becomes(nvim.status, "tenon: 2 changes");

  await nvim.keys("ggOtyped<Esc>:Tenon next<CR>");
  assert.equal(await place(), "a.txt:6");
  await nvim.command("Tenon reject");
  await nvim.tells("save a.txt first");
  await nvim.command("Tenon keep");
  await nvim.hides("line 5\n");

  await nvim.command("Tenon changes");
  await nvim.shows(/b.txt\|1\| \+1 -0 +fresh · new/);
  await nvim.command("Tenon reject");
  await becomes(() => nvim.eval("getqflist()"), []);
  assert.ok(!fs.existsSync(join(box.cwd, "b.txt")));
  assert.deepEqual([box.read("a.txt"), await nvim.status()], [numbered.replace("line 5\n", "five\n"), ""]);
});

test("undo and redo reach the buffer, and find the session that made the change", async (t) => {
  const { box, nvim } = await setUp(t, oneEdit);
  await cli(box, "run", "--mode", "accept-edits", "Change it");
  await nvim.command("edit a.txt | Tenon undo");
  await nvim.tells("Undid");
  await nvim.holds("a.txt", "old");
  await nvim.command("Tenon redo");
  await nvim.holds("a.txt", "new");
});

test("a rejection that would take the user's later edit asks first", async (t) => {
  const { box, nvim } = await acceptingEdits(t, oneEdit);
  await nvim.command("Tenon ask Change it");
  await becomes(nvim.status, "tenon: 1 change");
  await nvim.keys("Aer<Esc>:write<CR>");
  await eventually(() => nvim.lua("return require('tenon.editor.review').all()[1].file.conflict ~= nil"));
  await nvim.command("Tenon reject all");
  await nvim.picks("Reject that too");
  await nvim.holds("a.txt", "old");
  assert.equal(box.read("a.txt"), "old\n");
});

test(":Tenon edit proposes its change in the buffer, with no panel", async (t) => {
  const { box, nvim } = await setUp(t, [edits("a.txt", "line 7\n", "seven\n"), says("Done.")], { "a.txt": numbered });
  await nvim.keys(":edit a.txt<CR>7GVj:Tenon edit spell it out<CR>");
  assert.match(await box.request(1), /@a.txt:7-8 spell it out.*by editing those lines in place/);
  await nvim.reads(/line 7 +proposed.*\nseven\nline 8/);
  await nvim.command("Tenon allow");
  await nvim.holds("a.txt", numbered.replace("line 7\n", "seven\n").trimEnd());
  await nvim.hides("proposed");
  await nvim.tells("the turn has ended");
  assert.equal(await nvim.eval("winnr('$')"), 1);
});

test("a prompt from elsewhere knows the selection and the diagnostics", async (t) => {
  const { box, nvim } = await setUp(t, Array(200).fill(says("Ok")), { "a.txt": "first words\nsecond\n" });
  await nvim.command("edit a.txt | Tenon ask Hello");
  await nvim.shows("Ok");
  await nvim.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace("t"), 0,
    { { lnum = 1, col = 0, message = "oops" } })`);
  await nvim.keys("wve");
  let asked = 1;
  await eventually(async () => {
    await cli(box, "run", "--continue", "And this?");
    assert.match(await box.request(++asked), /oops/);
    assert.match(await box.request(asked), /words/);
  });
  assert.doesNotMatch(await box.request(asked), /first words/);
});

test("a question shows even if its diff cannot", async (t) => {
  const { box, nvim } = await setUp(t, oneEdit);
  await nvim.command("autocmd FileType text throw 'a broken ftplugin'");
  await nvim.send("Change it");
  await nvim.reads(/\? Edit a.txt[^]*needs you/);
  assert.match(await nvim.lua("vim.v.errmsg = '' return table.remove(faults)"), /a broken ftplugin/);
  await nvim.keys("gy");
  await nvim.shows("Done.");
  assert.equal(box.read("a.txt"), "new\n");
});

test("a file's name and text stay text, in the diff and the list of changes", async (t) => {
  const name = "a|let g:ran=1|%{execute('let g:ran=1')} #.txt";
  const script = [calls("write", { path: name, content: "vim: set shiftwidth=13:\n" }), says("Done.")];
  const { nvim } = await setUp(t, script);
  await nvim.send("Write it");
  await nvim.reads(`proposed: ${name}`);
  await nvim.keys("gd");
  assert.deepEqual(await nvim.eval("[tabpagenr(), &shiftwidth]"), [2, 8]);
  await nvim.keys("gy");
  await becomes(nvim.status, "tenon: 1 change");
  await nvim.command("Tenon next");
  assert.deepEqual(await nvim.eval("[expand('%:t'), exists('g:ran')]"), [name, 0]);
});

test("a location list's lines are not taken for the changes", async (t) => {
  const { box, nvim } = await acceptingEdits(t, oneEdit);
  await nvim.command("Tenon ask Change it");
  await becomes(nvim.status, "tenon: 1 change");
  await nvim.command("Tenon changes");
  await nvim.shows("a.txt|1|");
  await nvim.command("wincmd t | call setloclist(0, [{'text': 'mine'}]) | lopen | Tenon reject");
  await nvim.tells("there is no change here");
  assert.equal(box.read("a.txt"), "new\n");
});
