// The terminal UI, Neovim and VS Code on one session.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";

import { Neovim, edits, holding, reads, says } from "../neovim/neovim.js";
import { eventually } from "../support/js/eventually.js";
import { sandbox, tenon } from "../support/js/sandbox.js";
import { startVsCode } from "../vscode/harness.js";

const code = await startVsCode();
after(() => code.close());

// tenon in a tmux server of its own.
function startTerminal(box) {
  const options = { cwd: box.cwd, env: { ...box.env, LANG: "C.UTF-8" }, encoding: "utf8" };
  const tmux = (...args) => execFileSync("tmux", ["-u", "-S", join(box.root, "tmux"), ...args], options);
  tmux("new-session", "-d", "-x", "120", "-y", "80", tenon);
  box.defer(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-");
  const shows = (text) => eventually(() => assert.ok(screen().includes(text), `${text} is not in\n${screen()}`));
  async function send(text) {
    tmux("send-keys", "-l", text);
    await shows(text);
    tmux("send-keys", "Enter");
  }
  return { screen, shows, send };
}

test("the terminal sends the prompt, Neovim approves, VS Code undoes, and all three show the same", async (t) => {
  const script = [
    says("Ready when you are."),
    reads("greeting.txt"),
    edits("greeting.txt", "hello", "goodbye"),
    holding("The greeting is ", "changed."),
    says("Only hello is left."),
  ];
  const box = await sandbox(t, script, { "greeting.txt": "hello world\n" });
  const terminal = startTerminal(box);
  await terminal.shows("? for keys");
  await terminal.send("Three of us");
  await terminal.shows("Ready when you are.");

  const nvim = await Neovim.start(box);
  await nvim.command("edit greeting.txt | Tenon continue");
  const vscode = await code.open(box);
  await vscode.openFile("greeting.txt");
  await vscode.openSession("Three of us");
  const allShow = (text) =>
    Promise.all([terminal.shows(text), nvim.shows(text), vscode.log.getByText(text).first().waitFor()]);
  await allShow("Ready when you are.");

  await terminal.send("Say the opposite");
  const approval = vscode.chat.getByRole("group", { name: "Approval" });
  await Promise.all([terminal.shows("Allow once"), approval.waitFor(), nvim.reads("? Edit greeting.txt")]);
  assert.equal(box.read("greeting.txt"), "hello world\n");
  await nvim.keys("gy");
  await allShow("The greeting is");
  await approval.waitFor({ state: "detached" });
  assert.doesNotMatch(terminal.screen(), /Allow once/);
  box.release();
  await allShow("The greeting is changed.");
  assert.equal(box.read("greeting.txt"), "goodbye world\n");
  await nvim.holds("greeting.txt", "goodbye world");
  await vscode.line("goodbye world").waitFor();
  await eventually(async () => assert.equal(await nvim.status(), "tenon: 1 change"));

  await vscode.chat.getByRole("button", { name: "Undo all" }).click();
  await nvim.holds("greeting.txt", "hello world");
  await vscode.line("goodbye world").waitFor({ state: "detached" });
  await eventually(async () => assert.equal(await nvim.status(), ""));
  assert.equal(box.read("greeting.txt"), "hello world\n");
  await terminal.send("/diff");
  await terminal.shows("There are no such changes.");

  await nvim.send("What is left?");
  await allShow("Only hello is left.");
  const said = /Three of us|Ready when|the opposite|(Read|Edit)\s+greeting|is changed|What is left|Only hello/g;
  const story = (text) => text.match(said).map((part) => part.replace(/\s+/, " "));
  const expected = story(await nvim.chat());
  assert.equal(expected.length, 8);
  assert.deepEqual(story(terminal.screen()), expected);
  assert.deepEqual(story(await vscode.log.innerText()), expected);
});
