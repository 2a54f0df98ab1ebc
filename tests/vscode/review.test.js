// Changes that are marked in files: keeping, rejecting and moving between them; inline edits; following.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";

import { eventually } from "../support/js/eventually.js";
import { edits, numbered, reads, says, suite } from "./suite.js";

const scenario = await suite();
const files = { "a.txt": numbered(), "b.txt": numbered() };
const threeHunks = [
  reads("a.txt", "b.txt"),
  [edits("a.txt", "line 2.", "two"), edits("a.txt", "line 20.", "twenty"), edits("b.txt", "line 5.", "five")],
  says("Changed."),
];
const runTurn = (box) => void box.run("run", "--mode", "accept-edits", "Change them");
const hasLenses = (window, count) => eventually(async () => (await window.lenses("Reject").count()) === count);
const cursorAt = (window, line) => window.page.locator(".statusbar", { hasText: `Ln ${line},` }).waitFor();

scenario("one hunk of two is rejected, and the other kept", { files, script: threeHunks }, async (window, box) => {
  await window.openFile("a.txt");
  await window.openChat();
  await window.prompt("Change them");
  for (const word of ["two", "twenty", "five"]) {
    await window.page.locator(".modified-in-monaco-diff-editor .view-line", { hasText: word }).waitFor();
    await window.action("Approve Proposed Edit").click();
  }
  await window.status("2 files to review").waitFor();
  await window.chat.getByRole("button", { name: "Review" }).click();
  await window.page.locator(".multiDiffEditor .view-line", { hasText: "twenty" }).waitFor();
  await window.tab("a.txt").click();
  await hasLenses(window, 2);

  await window.lenses("Reject").first().click();
  await window.line("line 2.").waitFor();
  assert.equal(box.read("a.txt"), numbered({ 20: "twenty" }));
  await hasLenses(window, 1);
  await window.lenses("Keep").click();
  await hasLenses(window, 0);
  assert.equal(box.read("a.txt"), numbered({ 20: "twenty" }));
  assert.doesNotMatch(box.run("diff"), /twenty/);
  assert.match(box.run("diff"), /\+five/);
  box.run("keep");
  await window.status("to review").waitFor({ state: "detached" });
});

scenario(
  "a terminal's changes are walked by key, in a folder that was opened through a link",
  {
    files,
    script: threeHunks,
    prepare: (box) => {
      fs.symlinkSync(box.cwd, join(box.root, "link"));
      return { folder: join(box.root, "link") };
    },
  },
  async (window, box) => {
    await window.openFile("a.txt");
    runTurn(box);
    await window.line("twenty").waitFor();
    await hasLenses(window, 2);
    for (const [key, line] of [
      ["]", 2],
      ["]", 20],
      ["]", 5],
      ["]", 2],
      ["[", 5],
    ]) {
      await window.keys(`Control+Alt+${key}`);
      await cursorAt(window, line);
    }
    await window.keys("Control+Alt+n");
    await window.status("1 file to review").waitFor();
    assert.equal(box.read("b.txt"), numbered());

    // Unsaved lines move the marks, and stay when a hunk is rejected.
    await window.openFile("a.txt");
    await window.keys("Control+Home", ...Array(10).fill("ArrowDown"), "Enter", "Enter", "Control+Alt+]");
    await cursorAt(window, 22);
    await window.keys("Control+Alt+n");
    await window.dialog("Save and Reject").click();
    await eventually(() => assert.equal(box.read("a.txt"), numbered({ 2: "two", 11: "\n\nline 11." })));
  },
);

scenario(
  "files are compared, rejected, brought back and kept, and a conflict is asked about",
  { files, script: threeHunks, prepare: runTurn },
  async (window, box) => {
    await window.status("2 files to review").click();
    const row = (name) => window.page.getByRole("treeitem", { name });
    await row(/a\.txt/)
      .filter({ hasText: "+2 −2" })
      .hover();
    await row(/a\.txt/)
      .getByRole("button", { name: "Compare" })
      .click();
    await window.editor
      .locator(".original .view-line, .line-delete .view-line", { hasText: "line 20." })
      .first()
      .waitFor();

    await window.command("tenon: Reject All Changes");
    await window.notification("Rejected tenon's changes in 2 files").waitFor();
    assert.deepEqual([box.read("a.txt"), box.read("b.txt")], [numbered(), numbered()]);
    await window.tab("tenon's changes").waitFor({ state: "detached" });
    await window.notification("Rejected").getByRole("button", { name: "Bring Back" }).click();
    await window.status("2 files to review").waitFor();
    assert.equal(box.read("b.txt"), numbered({ 5: "five" }));

    box.write("b.txt", numbered({ 5: "five, and mine" }));
    await window.openFile("b.txt");
    await window.action("Reject Changes in File").click();
    await window.dialog("Overwrite Them").click();
    await eventually(() => assert.equal(box.read("b.txt"), numbered()));

    await window.openFile("a.txt");
    await window.action("Keep Changes in File").click();
    await window.status("to review").waitFor({ state: "detached" });
    assert.equal(box.read("a.txt"), numbered({ 2: "two", 20: "twenty" }));
  },
);

scenario(
  "an inline edit changes its own file unasked, and no other",
  {
    files,
    script: [[edits("a.txt", "line 3.", "LINE 3.")], reads("b.txt"), [edits("b.txt", "line 5.", "five")], says("Ok")],
  },
  async (window, box) => {
    await window.openFile("a.txt");
    await window.keys("ArrowDown", "ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Control+Alt+k");
    await window.answer("a.txt:3-4", "Shout");
    assert.match(await box.request(1), /line 3\..*line 4\..*Shout.*by editing those lines in place/);
    await window.tab("b.txt (proposed)").waitFor();
    assert.equal(box.read("a.txt"), numbered({ 3: "LINE 3." }));
    await window.action(/^Reject Proposed Edit(?! and)/).click();
    await window.notification("Editing").waitFor({ state: "detached" });
    await window.tab("proposed").waitFor({ state: "detached" });
    await hasLenses(window, 1);
    await window.command("tenon: Keep All Changes");
    await hasLenses(window, 0);
    assert.equal(box.read("b.txt"), numbered());
  },
);

scenario(
  "the editor follows the agent from file to file",
  {
    files: { "a.txt": numbered(), "long.txt": `${"filler\n".repeat(500)}needle\n` },
    script: [
      reads("a.txt"),
      [{ holds: true }, { calls: "read", with: { path: "long.txt", offset: 498 } }],
      says("Seen."),
    ],
  },
  async (window, box) => {
    await window.openChat();
    await window.page.getByRole("button", { name: "Follow the Agent" }).click();
    await window.page.getByRole("button", { name: "Stop Following" }).waitFor();
    await window.prompt("Look around");
    await window.line("line 1.").waitFor();
    box.release();
    await window.line("needle").waitFor();
  },
);
