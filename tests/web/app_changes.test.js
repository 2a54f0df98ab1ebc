import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { sandbox } from "../support/js/sandbox.js";
import { button, calls, checkAccess, edits, focused, gone, item } from "./app.js";
import { openApp, radio, region, says, shown } from "./app.js";

const text = (...words) => words.map((word) => `${word}\n`).join("-\n".repeat(8));
const hunk = (page, word) => page.getByRole("group", { name: /^Line/ }).filter({ hasText: word });
const exists = (box, name) => fs.existsSync(join(box.cwd, name));

// One turn changes three hunks of a.txt, and the next makes b.txt.
async function changed(t) {
  const capitals = ["one", "two", "three"].map((word) => edits("a.txt", word, word.toUpperCase()));
  const second = [calls("write", { path: "b.txt", content: "new\n" }), says("Made.")];
  const script = [calls("read", { path: "a.txt" }), ...capitals, says("Done."), ...second];
  const box = await sandbox(t, script, { "a.txt": text("one", "two", "three") });
  box.run("run", "--mode", "accept-edits", "Capitals");
  box.run("run", "--continue", "Another file");
  return { box, page: await openApp(box, "changes") };
}

test("hunks, files and all are kept, rejected and redone", async (t) => {
  const { box, page } = await changed(t);
  await button(hunk(page, "TWO"), "Reject hunk").dblclick({ delay: 150 });
  await gone(hunk(page, "TWO"));
  await button(hunk(page, "ONE"), "Keep hunk").click();
  await gone(hunk(page, "ONE"));
  assert.equal(box.read("a.txt"), text("ONE", "two", "THREE"));
  assert.doesNotMatch(box.run("diff"), /ONE|TWO/);

  await button(region(page, "b.txt"), "Reject file").click();
  await gone(region(page, "b.txt"));
  assert.equal(exists(box, "b.txt"), false);
  await button(page, "Redo").click();
  await region(page, "b.txt").waitFor();

  await button(page, "Reject all").click();
  await shown(page, "Nothing left to review");
  assert.deepEqual([box.read("a.txt"), exists(box, "b.txt")], [text("ONE", "two", "three"), false]);

  await radio(page, "Undone").check();
  await button(page, "Redo all").click();
  await shown(page, "Nothing to redo");
  await radio(page, "Pending").check();
  await button(page, "Keep all").click();
  await shown(page, "Nothing left to review");
  assert.deepEqual([box.read("a.txt"), box.read("b.txt")], [text("ONE", "TWO", "THREE"), "new\n"]);
});

test("keys step through the hunks and decide on them", async (t) => {
  const { box, page } = await changed(t);
  await hunk(page, "ONE").waitFor();
  for (const [key, word] of [["x"], ["n", "ONE"], ["n", "TWO"], ["p", "ONE"], ["x", "TWO"]]) {
    await page.keyboard.press(key);
    if (word) await focused(hunk(page, word));
  }
  await page.keyboard.press("y");
  await focused(region(page, "a.txt"));
  await page.keyboard.press("x");
  await focused(region(page, "b.txt"));
  assert.equal(box.read("a.txt"), text("one", "TWO", "three"));
});

test("an earlier turn is shown alone, undone and redone", async (t) => {
  const { box, page } = await changed(t);
  await button(page, "Capitals").click();
  await gone(region(page, "b.txt"));
  await button(item(page, "Capitals"), "Undo this turn").click();
  await item(page, "1 undone").waitFor();
  assert.deepEqual([box.read("a.txt"), box.read("b.txt")], [text("one", "two", "three"), "new\n"]);
  await button(item(page, "Capitals"), "Redo this turn").click();
  await hunk(page, "ONE").waitFor();
  assert.equal(box.read("a.txt"), text("ONE", "TWO", "THREE"));
});

for (const [choice, second] of [
  ["Spare", "mine"],
  ["Overwrite", "two"],
]) {
  test(`a conflict with the user's own edit asks first: ${choice}`, async (t) => {
    const { box, page } = await changed(t);
    await hunk(page, "TWO").waitFor();
    box.write("a.txt", text("ONE", "mine", "THREE"));
    await button(region(page, "a.txt"), "Reject file").click();
    await shown(page, "so nothing was done");

    await button(item(page, "Capitals"), "Undo this turn").click();
    const dialog = page.getByRole("dialog");
    await dialog.getByText("a.txt").waitFor();
    await checkAccess(page);
    assert.equal(box.read("a.txt"), text("ONE", "mine", "THREE"));
    await dialog.getByRole("radio", { name: choice }).check();
    await button(dialog, "Undo").click();
    await shown(page, /Undid|No file was altered/);
    assert.equal(box.read("a.txt"), text("one", second, "three"));
  });
}

test("a file that may be the only copy of an ignored one is uncertain, and stays unless included", async (t) => {
  const script = [calls("bash", { command: "gzip data.log && echo note > note.txt" }), says("Packed.")];
  const box = await sandbox(t, script, { ".gitignore": "*.log\n", "data.log": "precious\n" });
  box.run("run", "--mode", "accept-edits", "--allow", "Bash", "Pack it");
  const page = await openApp(box, "changes");
  await region(page, "data.log.gz").getByText("May not be this session’s").waitFor();
  await page.getByRole("list", { name: "Not covered by undo" }).getByText("data.log").waitFor();

  await button(page, "Reject all").click();
  await button(page.getByRole("dialog"), "Cancel").click();
  await button(region(page, "note.txt"), "Reject file").click();
  await page.getByRole("radio", { name: "Include them" }).check();
  await button(page.getByRole("dialog"), "Undo").click();
  await gone(region(page, "note.txt"));
  await button(page, "Reject all").click();
  await button(page.getByRole("dialog"), "Undo").click();
  await shown(page, "No file was altered");
  assert.deepEqual([exists(box, "note.txt"), exists(box, "data.log.gz")], [false, true]);
});

test("changes appear while a terminal's turn runs, and can be rejected then", async (t) => {
  const box = await sandbox(t, [calls("write", { path: "b.txt", content: "new\n" }), [{ holds: true }]]);
  const page = await openApp(box, "changes");
  await shown(page, "No changes in this folder");
  box.run("run", "--background", "--mode", "accept-edits", "Write");
  await box.request(2);
  await button(page, "Undo this turn").click();
  await shown(page, "still running");
  await button(page, "Reject all").click();
  await shown(page, "Nothing left to review");
  assert.equal(exists(box, "b.txt"), false);
});
