// Failures, and changes that are more than an edit to one file.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";

import { eventually } from "../support/js/eventually.js";
import { edits, numbered, reads, says, suite } from "./suite.js";

const scenario = await suite();
const files = { "a.txt": numbered() };

scenario(
  "an inline edit that fails keeps its words, and one in unsaved text asks, even after a crash of the daemon",
  { files, script: [[{ fails: 400 }], says("See [this](command:x)."), [edits("a.txt", "line 1.", "one")], says("Ok")] },
  async (window, box) => {
    await window.openFile("a.txt");
    await window.keys("Control+Alt+k");
    await window.answer("a.txt:1", "Spell it out");
    await window.notification("a scripted failure").waitFor();
    await window.keys("Control+Alt+k");
    await window.input.waitFor(); // While it is hidden, it still has the last words.
    await eventually(async () => assert.equal(await window.input.inputValue(), "Spell it out"));
    await window.input.press("Enter");
    // VS Code shows only three toasts in 0.8 s, and this is the fourth.
    const bell = window.page.locator('[id="status.notifications"]');
    await bell.click();
    const hasText = "Nothing was changed. See [this] (command:x).";
    await window.page.locator(".notifications-center", { hasText }).waitFor();
    await bell.click();

    await window.openFile("a.txt");
    await window.page.keyboard.type("mine ");
    await window.page.locator(".tab.dirty").waitFor();
    const pidOfDaemon = () => JSON.parse(box.run("daemon", "status", "--json")).pid;
    const crashed = pidOfDaemon();
    process.kill(crashed, "SIGKILL");
    await eventually(() => pidOfDaemon() !== crashed);
    await window.status(/tenon\s*$/).waitFor();

    await window.keys("Control+Alt+k");
    await window.answer("a.txt:1", "Again");
    await window.action("Approve Proposed Edit").click();
    await window.tab("proposed").waitFor({ state: "detached" });
    await window.line("mine one").waitFor();
    assert.equal(box.read("a.txt"), numbered());
  },
);

const inBoth = [
  { path: "x y.txt", old_string: "n=1", new_string: "n=2" },
  { path: "crlf.txt", old_string: "line 2.", new_string: "two" },
];

scenario(
  "in a workspace's second folder, one answer covers two files, and the next diff starts from it",
  {
    files: {
      "first/a.txt": "a\n",
      "second/x y.txt": Buffer.from("# gr\xfcn\nn=1\n", "latin1"),
      "second/crlf.txt": numbered().replaceAll("\n", "\r\n"),
      "both.code-workspace": JSON.stringify({ folders: [{ path: "first" }, { path: "second" }] }),
    },
    script: [
      reads("x y.txt", "crlf.txt"),
      [{ calls: "edit", with: { edits: inBoth } }, edits("crlf.txt", "two", "second")],
      says("Done."),
    ],
    prepare: (box) => ({ folder: join(box.cwd, "both.code-workspace") }),
  },
  async (window, box) => {
    await window.openFile("crlf.txt");
    await window.openChat();
    await window.prompt("Change both");
    await window.tab("x y.txt (proposed, ").waitFor();
    await window.tab(/crlf\.txt \(proposed, . of 2\)/).waitFor();
    await window.action("Approve Proposed Edit").click();
    await window.tab("crlf.txt (proposed)").waitFor();
    await window.line("line 30.").first().waitFor();
    await window.action("Approve Proposed Edit").click();
    await window.log.getByText("Done.").waitFor();
    assert.equal(fs.readFileSync(join(box.cwd, "second/x y.txt"), "latin1"), "# gr\xfcn\nn=2\n");
    await window.lenses("Reject").click();
    await eventually(() => assert.equal(box.read("second/crlf.txt"), numbered().replaceAll("\n", "\r\n")));
  },
);

scenario(
  "a background session tells of its end, and the file that its command moved is brought back",
  { files, script: [[{ holds: true }, { calls: "bash", with: { command: "mv a.txt b.txt" } }], says("Moved.")] },
  async (window, box) => {
    await window.status(/tenon\s*$/).waitFor();
    box.run("run", "--background", "--allow", "Bash(mv *)", "Move it");
    await window.status("1 running").waitFor();
    box.release();
    await window.notification("tenon is done: Move it").waitFor();
    await window.status("2 files to review").click();
    await window.page
      .getByRole("treeitem", { name: /a\.txt/ })
      .filter({ hasText: "deleted" })
      .click();
    await window.line("line 5.").first().waitFor();
    await window.command("tenon: Reject All Changes");
    await eventually(() => assert.deepEqual(fs.readdirSync(box.cwd), ["a.txt"]));
    assert.equal(box.read("a.txt"), numbered());
  },
);

const marked = (others) => `\uFEFF${numbered(others).replaceAll("\n", "\r\n")}`;

scenario(
  "a file that VS Code does not watch reloads and keeps its byte order mark, and one behind a link is marked",
  {
    files: { "out/a.txt": marked(), "real/b.txt": numbered() },
    script: [
      reads("out/a.txt", "real/b.txt"),
      [edits("out/a.txt", "line 2.", "two")],
      says("Changed."),
      reads("real/b.txt"),
      [edits("real/b.txt", "line 2.", "second")],
      says("Changed."),
      reads("out/a.txt"),
      [edits("out/a.txt", "line 3.", "three")],
      says("Changed."),
    ],
    settings: { "files.watcherExclude": { "**/out/**": true } },
    prepare: (box) => fs.symlinkSync("real", join(box.cwd, "link")),
  },
  async (window, box) => {
    const runTurn = () => box.run("run", "--mode", "accept-edits", "Change it");
    await window.openFile("a.txt");
    // Nothing else tells when the watcher has begun.
    await eventually(async () => {
      box.write("out/a.txt", marked({ 9: "watched" }));
      await window.line("watched").waitFor({ timeout: 2000 });
    });
    runTurn();
    await window.line("two").waitFor();

    runTurn();
    await window.pick(join(box.cwd, "link/b.txt"), "b.txt");
    await window.editor.locator('.monaco-editor.focused[data-uri$="/link/b.txt"]').waitFor();
    await window.line("second").waitFor();
    await window.keys("Control+End");
    await window.page.keyboard.type("mine");
    await window.action("Reject Changes in File").click();
    await window.dialog("Save and Reject").click();
    await eventually(() => assert.equal(box.read("real/b.txt"), `${numbered()}mine`));

    await window.openFile("a.txt");
    await window.page.keyboard.insertText("mine ");
    await window.keys("Control+Alt+]"); // The extension has heard of the typing once it has moved the cursor.
    await window.page.locator(".statusbar", { hasText: "Ln 2," }).waitFor();
    runTurn();
    await window.line("three").waitFor();
    await window.keys("Control+s");
    const all = marked({ 1: "mine line 1.", 2: "two", 3: "three", 9: "watched" });
    await eventually(() => assert.equal(box.read("out/a.txt"), all));
  },
);
