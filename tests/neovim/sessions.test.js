// Sessions that outlast Neovim, the daemon and each other.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { useLocalServer } from "../support/js/local_server.js";
import { sandbox } from "../support/js/sandbox.js";
import { Neovim, calls, cli, edits, holding, reads, runs, says, setUp } from "./neovim.js";

const count = (text, part) => text.split(part).length - 1;
const states = (box) => JSON.parse(box.run("sessions", "--json")).map((session) => session.state);

test("a turn runs on after :qa, and the next Neovim joins it in mid-sentence", async (t) => {
  const { box, nvim } = await setUp(t, [holding("Half a ", "sentence.")]);
  await nvim.send("Speak");
  await nvim.shows("Half a");
  await nvim.quit();
  assert.deepEqual(states(box), ["running"]);
  const next = await Neovim.start(box);
  await next.command("Tenon");
  await next.shows("Half a");
  box.release();
  await next.shows("Half a sentence.");
  assert.equal(count(await next.chat(), "Half a"), 1);
});

test("a question waits for Neovim, and goes when another client answers", async (t) => {
  const { box, nvim } = await setUp(t, [runs("touch made"), says("Made.")]);
  await cli(box, "run", "--background", "Make it");
  const other = await Neovim.start(box);
  for (const each of [nvim, other]) await each.command("Tenon continue");
  await nvim.reads("? Run this command");
  await nvim.command("Tenon answer");
  await other.reads("? Run this command");
  await other.keys("gy");
  await nvim.shows("Made.");
  await nvim.hides("? Run this command");
  await nvim.picks(/./);
  await nvim.tells("answered elsewhere");
});

test("leaving a session leaves it running, and the pickers lead back", async (t) => {
  const { box, nvim } = await setUp(t, [holding("About ", "walruses."), says("Second reply.")]);
  await nvim.send("First topic");
  await nvim.shows("About");
  await nvim.send("/new");
  await nvim.hides("First topic");
  await nvim.send("Second topic");
  await nvim.shows("Second reply.");
  await nvim.command("Tenon sessions");
  await nvim.picks("First topic · now · running");
  await nvim.shows("About");
  box.release();
  await nvim.shows("About walruses.");
  await nvim.command("Tenon search reply");
  await nvim.picks("Second topic · Second reply.");
  await nvim.shows("Second reply.");
  await nvim.keys("<C-p>");
  await nvim.picks("First topic");
  await nvim.holds("tenon://prompt", "First topic");
});

test("it reconnects when the daemon is killed in a turn, and when another client starts one", async (t) => {
  const script = [says("Before."), holding("Cut", ""), says("From elsewhere."), reads("a.txt"), says("After.")];
  const { box, nvim } = await setUp(t, script);
  await nvim.keys(":edit a.txt<CR>Aer<Esc>");
  await nvim.send("One");
  await nvim.shows("Before.");
  await nvim.rests();
  await nvim.send("Two");
  await nvim.shows("Cut");
  process.kill(JSON.parse(box.run("daemon", "status", "--json")).pid, "SIGKILL");
  await nvim.shows("in the middle of the turn");
  await eventually(async () => assert.equal(await nvim.status(), ""));

  box.stopDaemon();
  await nvim.shows("daemon stopped");
  await cli(box, "run", "--continue", "Three");
  await nvim.shows("From elsewhere.");
  box.stopDaemon();
  await nvim.shows("  daemon stopped");
  await nvim.send("Four");
  await nvim.shows("After.");
  assert.match(await box.request(5), /older/);
  const chat = await nvim.chat();
  for (const part of ["❯ One", "Before.", "❯ Two", "❯ Three", "❯ Four"]) assert.equal(count(chat, part), 1, part);
});

test("a session with no message yet keeps its mode across a restart of the daemon", async (t) => {
  const { box, nvim } = await setUp(t, [says("Here.")]);
  await nvim.send("/mode plan");
  await nvim.shows("plan · claude");
  box.stopDaemon();
  await nvim.shows("daemon stopped");
  await nvim.send("Hello");
  await nvim.shows(/Here\.[^]*plan · claude/);
});

test("a failed try is taken back, and a failed turn says why", async (t) => {
  const script = [[...holding("Doomed", "."), { drops: true }], says("Whole."), [{ fails: 400 }]];
  const { box, nvim } = await setUp(t, script);
  await nvim.send("Try");
  await nvim.shows("Doomed");
  box.release();
  await nvim.shows("Whole.");
  await nvim.hides("Doomed");
  await nvim.rests();
  await nvim.send("Again");
  await nvim.shows(/scripted\s[^]*failure/);
});

test("rewinding makes a branch, which can be left and forked", async (t) => {
  const { box, nvim } = await setUp(t, [reads("a.txt"), edits("a.txt", "old", "new"), says("Changed."), says("Left.")]);
  await cli(box, "run", "--mode", "accept-edits", "Change it");
  await nvim.command("edit a.txt | Tenon continue");
  await nvim.shows("Changed.");
  await nvim.command("Tenon rewind");
  await nvim.picks("Change it");
  await nvim.picks("undo the turns");
  await nvim.holds("tenon://prompt", "Change it");
  await nvim.keys(" not<C-s>");
  await nvim.shows(/❯ Change it not[^]*Left\./);
  await nvim.hides("Changed.");
  await nvim.holds("a.txt", "old");
  await nvim.command("Tenon branches");
  assert.equal((await nvim.picks(/^ {2}\S/)).length, 2);
  await nvim.picks("Take the files along");
  await nvim.shows("Changed.");
  await nvim.holds("a.txt", "new");
  await nvim.command("Tenon rewind");
  await nvim.picks("Change it");
  await nvim.picks("Fork");
  await nvim.hides("Changed.");
});

test("a long session opens at its end, and earlier pages load in order", async (t) => {
  const turns = Array.from({ length: 60 }, (_, n) => n);
  const { box, nvim } = await setUp(t, turns.map((n) => says(`Answer ${n}.`)));
  for (const n of turns) await cli(box, "run", ...(n ? ["--continue"] : []), `Question ${n}?`);
  await nvim.command("Tenon continue");
  await nvim.shows("Answer 59.");
  assert.doesNotMatch(await nvim.chat(), /Question 34/);
  await nvim.keys("<C-w>kgg<CR>");
  await eventually(async () => assert.match(await nvim.chat(), /Question 10/));
  await nvim.shows("Question 35?");
  await nvim.command("Tenon earlier all");
  const expected = turns.flatMap((n) => [`❯ Question ${n}?`, `Answer ${n}.`]);
  await eventually(async () => assert.deepEqual((await nvim.chat()).split("\n").filter(Boolean).slice(1), expected));
});

test("the first run takes a key and a model, then sends the message", async (t) => {
  const box = await sandbox(t, [says("Welcome.")]);
  const env = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
  const nvim = await Neovim.start(box, { env });
  await nvim.command("Tenon");
  await nvim.shows(":Tenon model sets up a model");
  // Only now, as an address alone counts as a model that is set up.
  const providers = { anthropic: { url: box.env.ANTHROPIC_BASE_URL } };
  fs.writeFileSync(join(box.env.TENON_HOME, "config.json"), JSON.stringify({ providers }));
  await nvim.keys("Hello<C-s>");
  await nvim.picks("Paste an API key");
  await nvim.picks(/^anthropic$/);
  await eventually(async () => assert.equal(await nvim.eval("mode()"), "c"));
  await nvim.keys("made-up-key<CR>");
  await nvim.picks("sonnet");
  await nvim.shows("Welcome.");
  await nvim.shows("The key is stored in");
  assert.doesNotMatch(JSON.stringify(await nvim.eval("[histget('input'), execute('messages')]")), /made-up-key/);
});

test("a local server is offered only on the first run, for an edit too", async (t) => {
  const box = await sandbox(t, []);
  await useLocalServer(box);
  const nvim = await Neovim.start(box);
  await nvim.keys(":edit a.txt<CR>:Tenon edit shout<CR>");
  await nvim.picks("lmstudio/warm");
  await nvim.tells("the turn has ended");
  await nvim.command("Tenon new");
  await nvim.hides("shout");
  await nvim.send("Again");
  await nvim.shows("Local.");
});

test("commands get Neovim's environment and umask, under a home with a long path", async (t) => {
  const box = await sandbox(t, []);
  box.env.TENON_HOME = join(box.root, "long".repeat(40));
  const before = process.umask(0o027);
  const nvim = await Neovim.start(box).finally(() => process.umask(before));
  await nvim.lua(`vim.env.WHO = "caf\\233"`);
  await nvim.send('!printf %s "$WHO" > who');
  await eventually(() => assert.equal(fs.readFileSync(join(box.cwd, "who"), "latin1"), "café"));
  assert.equal(fs.statSync(join(box.cwd, "who")).mode & 0o777, 0o640);
});

test("after its session is deleted elsewhere, the next message starts a new one", async (t) => {
  const { box, nvim } = await setUp(t, [says("Gone soon."), says("Afresh.")]);
  await nvim.send("One");
  await nvim.shows("Gone soon.");
  await nvim.rests();
  await cli(box, "delete", JSON.parse(box.run("sessions", "--json"))[0].session_id);
  await nvim.shows("The session was deleted.");
  await nvim.send("Two");
  await nvim.shows("Afresh.");
});

test("a message that follows a change of session at once goes to the new one", async (t) => {
  const { box, nvim } = await setUp(t, [says("One."), says("Two."), says("Three.")]);
  await cli(box, "run", "Walruses");
  await nvim.lua("vim.cmd('Tenon continue') vim.cmd('Tenon ask Narwhals')");
  assert.match(await box.request(2), /Walruses[^]*Narwhals/);
  await nvim.shows("Two.");
  await nvim.rests();
  await nvim.lua("vim.cmd('Tenon new') vim.cmd('Tenon mode plan') vim.cmd('Tenon ask Otters')");
  assert.doesNotMatch(await box.request(3), /Walruses/);
  await nvim.shows(/Otters[^]*Three\.[^]*plan · claude/);
});

test("a sub-agent asks in its parent's chat, and can be opened", async (t) => {
  const script = [calls("agent", { prompt: "Make it" }), runs("touch made"), says("Made."), says("All done.")];
  const { nvim } = await setUp(t, script);
  await nvim.send("Delegate");
  await nvim.reads("? Run this command");
  await nvim.keys("gy");
  await nvim.shows("All done.");
  await nvim.send("/subagents open");
  await nvim.hides("Delegate");
  await nvim.shows("Made.");
  await nvim.send("/subagents up");
  await nvim.shows("All done.");
});
