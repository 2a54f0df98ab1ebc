// Memory and usage, and what must hold for every page.
import assert from "node:assert/strict";
import { test } from "node:test";

import { sandbox } from "../support/js/sandbox.js";
import { button, calls, checkAccess, edits, gone, item, link } from "./app.js";
import { openApp, radio, region, says, shown, textbox } from "./app.js";

test("notes are added, found, edited, deleted and brought back", async (t) => {
  const box = await sandbox(t, []);
  const page = await openApp(box, "memory");
  const add = async (text) => {
    await textbox(page, "Note").fill(text);
    await button(page, "Add").click();
  };
  await add("Tests need <postgres>");
  await region(page, "This project: project").getByText("Tests need <postgres>").waitFor();
  await add("x".repeat(700));
  await shown(page, "600");
  assert.equal((await textbox(page, "Note").inputValue()).length, 700);
  await page.getByRole("combobox", { name: "For" }).selectOption("All projects");
  await add("Prefers tabs");

  await button(region(page, "All projects"), "Edit the note").click();
  await textbox(page, "Edit the note").fill("Prefers spaces");
  await button(page, "Save").click();
  await button(item(page, "Prefers spaces"), "Delete the note").click();
  await gone(region(page, "All projects"));
  assert.doesNotMatch(box.run("memory"), /Prefers/);
  await button(page, "Undo").click();
  await region(page, "All projects").getByText("Prefers spaces").waitFor();

  await page.getByRole("searchbox").fill("postgres");
  await gone(item(page, "Prefers spaces"));
  await item(page, "postgres").waitFor();
});

test("usage shows the daemon's figures by day, model and session, and guesses no price", async (t) => {
  const box = await sandbox(t, [says("One."), says("Two.")]);
  box.run("run", "Priced");
  const { total } = JSON.parse(box.run("usage", "--json"));
  const cost = `$${total.cost.toFixed(4)}`;
  const page = await openApp(box, "usage", { timezoneId: "Pacific/Kiritimati" });
  const row = (name) => page.getByRole("row").filter({ hasText: name });
  await row("Priced").getByRole("cell", { name: cost }).waitFor();

  const chart = page.getByRole("slider", { name: "By day" });
  const days = [];
  for (const key of ["End", "ArrowLeft"]) {
    await chart.press(key);
    days.push((await chart.getAttribute("aria-valuetext")).split("Cost ")[1]);
  }
  assert.deepEqual(days.sort(), ["$0.00", cost]);
  await radio(page, "7 days").check();
  await chart.and(page.locator("[aria-valuemax='6']")).waitFor();

  box.run("run", "--model", "anthropic/unlisted", "Priceless");
  await row("anthropic/unlisted").getByRole("cell", { name: "unknown" }).waitFor();
  await shown(page, `${cost}+`);
  assert.ok(await radio(page, "Tokens").isChecked());
  await link(row("Priceless"), "Priceless").click();
  await page.getByRole("log").getByText("Two.").waitFor();
});

const screens = {
  "a wide window, light": { viewport: { width: 1280, height: 800 } },
  "a small phone, dark": { viewport: { width: 320, height: 640 }, hasTouch: true, colorScheme: "dark" },
};
for (const [name, options] of Object.entries(screens)) {
  test(`every page fits and passes axe on ${name}`, async (t) => {
    const long = "unbroken".repeat(20);
    const path = `src/${long}.js`;
    const script = [
      calls("read", { path }),
      edits(path, "first", long),
      edits(path, "last", "end"),
      says(`Done ${long}`),
    ];
    const project = JSON.stringify({ permissions: { allow: [`Bash(${long})`] } });
    const box = await sandbox(t, script, { [path]: `first();\n${"// more\n".repeat(9)}last("x");\n` });
    box.run("run", "--mode", "accept-edits", `Change ${long}`);
    box.run("star");
    box.run("memory", "add", long);
    box.write(".tenon/config.json", project);

    const page = await openApp(box, "chat", options);
    const places = {
      sessions: "Today",
      "sessions?q=done": "Reply:",
      "sessions?show=starred": "Done",
      [`files?path=${path}`]: "// more",
      changes: "Line 1",
      usage: "By model",
      memory: long,
      settings: "Make default",
      "settings?show=permissions": "Waits for your trust",
      "settings?show=general": "ripgrep",
    };
    for (const [place, text] of Object.entries(places)) {
      await page.evaluate((place) => (location.hash = `/${place}`), place);
      await shown(page, text);
      await checkAccess(page);
    }
    await page.keyboard.press("Control+k");
    await page.getByRole("option", { name: "Usage" }).waitFor();
    await checkAccess(page);
  });
}
