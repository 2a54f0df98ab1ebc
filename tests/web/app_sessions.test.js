import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { sandbox } from "../support/js/sandbox.js";
import { button, focused, gone, item, link, openApp, radio, region, says, shown, textbox } from "./app.js";

const titles = (box) => JSON.parse(box.run("sessions", "--json")).flatMap(({ title }) => title || []);

test("a terminal's session is listed live, and can be stopped", async (t) => {
  const box = await sandbox(t, [[{ holds: true }]]);
  const page = await openApp(box, "sessions");
  await shown(page, "No sessions yet");
  box.run("run", "--background", "Take your time");
  await box.request(1);
  await button(region(page, "Running"), "Stop").click();
  await link(region(page, "Today"), "Take your time").waitFor();
  await gone(region(page, "Running"));
});

test("a session is renamed, exported and deleted", async (t) => {
  const box = await sandbox(t, [says("An answer worth keeping.")]);
  box.run("run", "First name");
  const page = await openApp(box, "sessions");

  await button(item(page, "First name"), "Rename").click();
  await focused(textbox(page, "Title"));
  await page.keyboard.type("Abandoned");
  await page.keyboard.press("Escape");
  await focused(button(item(page, "First name"), "Rename"));
  await page.keyboard.press("Enter");
  await focused(textbox(page, "Title"));
  await page.keyboard.type("<b>Größe</b> / 2\n");
  const row = item(page, "<b>Größe</b> / 2");
  await row.waitFor();
  assert.deepEqual(titles(box), ["<b>Größe</b> / 2"]);

  for (const [format, ending] of [
    ["Markdown", "md"],
    ["HTML", "html"],
    ["JSON", "json"],
  ]) {
    await button(row, "Export").click();
    await page.getByRole("radio", { name: format }).check();
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      button(page.getByRole("dialog"), "Export").click(),
    ]);
    assert.equal(file.suggestedFilename(), `b-Größe-b-2.${ending}`);
    assert.equal(fs.readFileSync(await file.path(), "utf8"), box.run("export", "--format", format.toLowerCase()));
  }

  await button(row, "Delete").click();
  await focused(button(page, "Cancel"));
  await page.keyboard.press("Enter");
  await focused(button(row, "Delete"));
  assert.equal(titles(box).length, 1);
  await button(row, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await shown(page, "No sessions yet");
  assert.deepEqual(titles(box), []);
});

test("a search hit and a starred reply open the chat at that message", async (t) => {
  const later = Array.from({ length: 8 }, (_, n) => says(`Filler ${n}.\n\n`.repeat(10)));
  const box = await sandbox(t, [says("The **aardvark** <img src=x> digs."), ...later]);
  box.run("run", "Animals");
  box.run("star");
  for (const n of later.keys()) {
    await box.request(n + 1); // Empties the model's pipe, which a blocking run cannot.
    box.run("run", "--continue", `More ${n}`);
  }
  const page = await openApp(box, "sessions");
  const inView = () =>
    page.waitForFunction(() => {
      const top = document.querySelector("[role=log] strong")?.getBoundingClientRect().top;
      return top > 0 && top < innerHeight;
    });

  await page.getByRole("searchbox").fill("zebra");
  await shown(page, "Nothing found");
  await page.getByRole("searchbox").fill("aardv");
  assert.equal(await item(page, "<img src=x>").locator("mark").innerText(), "aardvark");
  await link(item(page, "digs"), "Animals").click();
  await inView();
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "aardv");

  await page.reload();
  await radio(page, "Starred").check();
  const star = page.getByRole("article", { name: "Animals" });
  await button(star, "Remove the star").click();
  await gone(star);
  await button(page, "Undo").click();
  await link(star, "Animals").click();
  await inView();
});
