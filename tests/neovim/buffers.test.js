// Edits reach the buffers, and none of the user's text is lost.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { acceptingEdits, becomes, numbered, oneEdit, twoHunks } from "./editing.js";
import { calls, edits, reads, runs, says, setUp } from "./neovim.js";

test("an unsaved buffer is read and edited in place, as one step of undo", async (t) => {
  const crlf = numbered.replaceAll("\n", "\r\n");
  const change = [{ old_string: "line 5\n", new_string: "five\n" }, { old_string: "line 25\n", new_string: "" }];
  const script = [reads("a.txt"), [{ holds: true }, ...calls("edit", { path: "a.txt", edits: change })], says("Done.")];
  const { box, nvim } = await acceptingEdits(t, script, { "a.txt": crlf });
  await nvim.keys("Gomine<Esc>:Tenon ask Change it<CR>");
  assert.match(await box.request(2), /mine/);
  box.release();
  await nvim.holds("a.txt", `${twoHunks}mine`);
  await becomes(nvim.status, "tenon: 2 changes");
  assert.deepEqual([box.read("a.txt"), await nvim.eval("getline('.')")], [crlf, "mine"]);
  await nvim.keys("u");
  await nvim.holds("a.txt", `${numbered}mine`);
  await nvim.keys("<C-r>");
  await nvim.holds("a.txt", `${twoHunks}mine`);
  await nvim.command("write");
  assert.equal(box.read("a.txt"), `${twoHunks}mine\n`.replaceAll("\n", "\r\n"));
});

test("what was typed a moment ago on another line does not stop an edit", async (t) => {
  const script = [reads("a.txt"), [{ holds: true }, ...edits("a.txt", "old", "new")], says("Done.")];
  const { box, nvim } = await acceptingEdits(t, script);
  await nvim.keys("Gomine<Esc>:Tenon ask Change it<CR>");
  await box.request(2);
  // Timers run in order, so whatever the plugin sends at once has gone when this one has run.
  await nvim.lua(`vim.fn.appendbufline("a.txt", "$", "more")
    local has_run
    vim.defer_fn(function() has_run = true end, 1)
    vim.wait(60000, function() return has_run end, 1)`);
  box.release();
  await nvim.holds("a.txt", "new\nmine\nmore");
});

test("a hidden buffer that was changed by a plugin is unsaved too, and its hunk can be rejected", async (t) => {
  const { box, nvim } = await acceptingEdits(t, oneEdit);
  await nvim.command("enew");
  await nvim.lua("vim.fn.appendbufline('a.txt', 1, 'renamed')");
  await nvim.command("Tenon ask Change it");
  await nvim.holds("a.txt", "new\nrenamed");
  await nvim.rests();
  await nvim.command("Tenon next");
  await nvim.command("Tenon reject");
  await nvim.holds("a.txt", "old\nrenamed");
  assert.equal(box.read("a.txt"), "old\n");
});

test("a buffer that is not UTF-8 is left alone", async (t) => {
  const { box, nvim } = await acceptingEdits(t, oneEdit);
  await nvim.lua(`vim.fn.append(1, "gr\\252n")`);
  await nvim.command("Tenon ask Change it");
  assert.match(await box.request(3), /save it first/);
  assert.deepEqual([await nvim.eval("getline(1)"), box.read("a.txt")], ["old", "old\n"]);
});

test("files that a command makes, changes or deletes never make Neovim ask", async (t) => {
  const command = "echo made > new.txt; echo more >> a.txt; chmod +x a.txt; mv gone.txt moved.txt";
  const { nvim } = await setUp(t, [runs(command), says("Done.")], { "a.txt": "old\n", "gone.txt": "x\n" });
  await nvim.command("edit new.txt | split gone.txt | split a.txt | Tenon mode bypass");
  await nvim.send("Go");
  await nvim.holds("new.txt", "made");
  await nvim.holds("a.txt", "old\nmore");
  await nvim.shows("Done.");
});

test("after an edit is undone with u, a line of the user's that reads the same is no change", async (t) => {
  const script = [reads("a.txt"), edits("a.txt", "line 5\n", "line 5\nreturn\n"), says("Done.")];
  const { nvim } = await acceptingEdits(t, script, { "a.txt": numbered });
  await nvim.keys("Goreturn<Esc>:Tenon ask Change it<CR>");
  await becomes(nvim.status, "tenon: 1 change");
  await nvim.keys("u:Tenon reject all<CR>");
  await nvim.holds("a.txt", `${numbered}return`);
  await nvim.tells("there are no changes");
});

test("an unsaved buffer keeps its encoding and its last line, also behind a link", async (t) => {
  const script = [reads("a.txt"), edits("a.txt", "old", "né"), says("Done.")];
  const { box, nvim } = await acceptingEdits(t, script, { "a.txt": Buffer.from("grün\nold", "latin1") });
  fs.symlinkSync("a.txt", join(box.cwd, "link.txt"));
  await nvim.command("set nofixeol | bwipeout | edit link.txt");
  await nvim.keys("Omine<Esc>:Tenon ask Change it<CR>");
  await nvim.holds("link.txt", "mine\ngrün\nné");
  await nvim.command("write");
  assert.equal(fs.readFileSync(join(box.cwd, "a.txt"), "latin1"), "mine\ngrün\nné");
});

test("a buffer whose file is yet to be made is found behind a linked folder", async (t) => {
  const script = [reads("new/b.txt"), edits("new/b.txt", "old", "new"), says("Done.")];
  const { box, nvim } = await acceptingEdits(t, script);
  fs.symlinkSync(box.cwd, join(box.root, "link"));
  await nvim.command(`edit ${box.root}/link/new/b.txt`);
  await nvim.keys("iold<Esc>:Tenon ask Change it<CR>");
  await nvim.holds("%", "new");
});

test("rejecting an edit that emptied an unsaved buffer gives back just its lines", async (t) => {
  const script = [reads("a.txt"), calls("write", { path: "a.txt", content: "" }), says("Done.")];
  const { nvim } = await acceptingEdits(t, script);
  await nvim.keys("omine<Esc>:Tenon ask Change it<CR>");
  await becomes(nvim.status, "tenon: 1 change");
  await nvim.command("Tenon reject");
  await nvim.holds("a.txt", "old\nmine");
});

test("a clean buffer follows its file to other line endings", async (t) => {
  const { box, nvim } = await setUp(t, [runs("printf 'one\\r\\ntwo\\r\\n' > a.txt"), says("Done.")]);
  await nvim.command("edit a.txt | Tenon mode bypass");
  await nvim.send("Go");
  await nvim.holds("a.txt", "one\ntwo");
  await nvim.command("wincmd t | write");
  assert.equal(box.read("a.txt"), "one\r\ntwo\r\n");
});
