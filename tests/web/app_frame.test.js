// The window around the pages: its connection, navigation, title and notifications.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createConnection } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { newPage, serveWeb } from "../support/js/browser.js";
import { eventually } from "../support/js/eventually.js";
import { sandbox, tenon } from "../support/js/sandbox.js";
import { browser, button, calls, edits, focused, gone, item, link } from "./app.js";
import { openApp, radio, region, says, shown, textbox } from "./app.js";

const titled = (page, title) => page.waitForFunction((title) => document.title === title, title);

test("a page's code is fetched when it is first shown, and the draft waits meanwhile", async (t) => {
  const box = await sandbox(t, []);
  const page = await openApp(box, "chat");
  await textbox(page, "Message").fill("half a thought");
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));

  await link(page, "Usage").click();
  await shown(page, "No model was used");
  await titled(page, "Usage – tenon");
  assert.deepEqual(fetched.join().match(/usage|settings|changes/g), ["usage"]);

  await page.goBack();
  await focused(textbox(page, "Message"));
  await page.reload();
  assert.equal(await textbox(page, "Message").inputValue(), "half a thought");
});

test("pages catch up after the daemon was away, and keep what was typed", async (t) => {
  const box = await sandbox(t, []);
  const page = await openApp(box, "memory");
  await textbox(page, "Note").fill("Typed while it was away");
  box.stopDaemon();
  await shown(page, "tenon is not answering");
  await button(page, "Add").click();
  await shown(page, "The connection to tenon is lost");

  box.run("memory", "add", "From the terminal");
  await item(page, "From the terminal").waitFor();
  await button(page, "Add").click();
  await item(page, "Typed while it was away").waitFor();

  process.kill(JSON.parse(box.run("daemon", "status", "--json")).pid, "SIGKILL");
  await page.waitForEvent("websocket");
  await link(page, "Usage").click();
  await shown(page, "No model was used");
});

test("an address whose token is wrong, missing or no longer taken says what to do", async (t) => {
  const box = await sandbox(t, []);
  const page = await newPage(browser, box);
  const { origin } = new URL(await serveWeb(box));
  for (const path of ["/", `/${"0".repeat(32)}/`]) {
    await page.goto(origin + path);
    await page.getByText(/token.*tenon web/).waitFor();
  }

  const client = createConnection(JSON.parse(box.run("daemon", "status", "--json")).socket);
  box.defer(() => client.destroy());
  const call = async (method, params) => {
    client.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    return JSON.parse(await once(client, "data")).result;
  };
  await call("initialize", { protocolVersion: 2, info: { name: "test", version: "1" } });
  const { url, port } = await call("_tenon/web/serve", { cwd: box.cwd });
  await page.goto(url);
  await textbox(page, "Message").waitFor();
  await call("_tenon/web/serve", { cwd: box.cwd, port });
  await page.getByRole("heading", { name: "This address no longer works" }).waitFor();
});

test("a session that needs the user shows in the title, the icon and a notification", async (t) => {
  const box = await sandbox(t, [
    calls("write", { path: "b.txt", content: "b\n" }),
    [{ holds: true }, ...says("Done.")],
  ]);
  const page = await openApp(box, "usage", { permissions: ["notifications"] });
  await page.evaluate(() => {
    window.notes = [];
    window.Notification = new Proxy(Notification, {
      construct: (Real, args) => window.notes[window.notes.push(new Real(...args)) - 1],
    });
  });
  const noted = (count) => page.waitForFunction((count) => window.notes.length >= count, count);

  box.run("run", "--background", "Make b");
  await titled(page, "(1) Usage – tenon");
  await page.locator("link[href='icon-waiting.svg']").waitFor({ state: "attached" });
  await noted(1);
  await page.evaluate(() => window.notes[0].dispatchEvent(new Event("click")));
  await page
    .getByRole("group", { name: "Approval" })
    .getByRole("button", { name: /^(Allow|Yes)/ })
    .first()
    .click();
  await titled(page, "Make b – tenon");

  await link(page, "Memory").click();
  await titled(page, "Memory – tenon");
  await box.request(2);
  box.release();
  await noted(2);
  const titles = await page.evaluate(() => window.notes.map(({ title }) => title));
  assert.deepEqual(titles, ["Needs you: Make b", "Done: Make b"]);
});

test("Ctrl+K goes to a page, a file, a session, a search and another folder", async (t) => {
  const box = await sandbox(t, [says("Pelicans.")], { "src/deep/parser.c": "int parse;\n", "../other/far.txt": "" });
  box.run("run", "About birds");
  const page = await openApp(box, "chat");
  const goTo = async (text) => {
    await page.keyboard.press("Control+k");
    await focused(page.getByRole("dialog").getByRole("combobox"));
    await page.keyboard.type(`${text}\n`);
    await gone(page.getByRole("dialog"));
  };
  await goTo("memo");
  await titled(page, "Memory – tenon");
  await goTo("parser");
  await region(page, "src/deep/parser.c").getByText("parse;").waitFor();
  await goTo("pelican");
  await item(page, "Reply: Pelicans.").waitFor();
  await goTo("birds");
  await page.getByRole("log").getByText("Pelicans.").waitFor();
  await goTo(join(box.root, "other"));
  await link(page, "Files").click();
  await page.getByRole("treeitem", { name: "far.txt" }).waitFor();
});

test("the chat's paths and changes open in the pages, which follow the session's folder", async (t) => {
  const script = [calls("read", { path: "b.txt" }), edits("b.txt", "two", "2"), says("See `./b.txt:2`.")];
  const box = await sandbox(t, script, { "a.txt": "", "../other/b.txt": "one\ntwo\n" });
  const elsewhere = { env: box.env, cwd: join(box.root, "other"), stdio: "pipe" };
  execFileSync(tenon, ["run", "--mode", "accept-edits", "Edit"], elsewhere);
  const page = await openApp(box, "sessions");
  await link(item(page, "other"), "Edit").click();
  await link(page.getByRole("log"), "./b.txt:2").click();
  await eventually(async () => assert.equal(await region(page, "b.txt").locator(".marked").innerText(), "2\n"));
  await page.getByRole("treeitem", { name: "b.txt", selected: true }).waitFor();

  await page.goBack();
  await button(page, "Review").click();
  await button(page, "Reject file").click();
  await shown(page, "Nothing left to review");
  assert.equal(box.read("../other/b.txt"), "one\ntwo\n");
});

test("the theme is kept, and the app works where the browser keeps nothing", async (t) => {
  const box = await sandbox(t, []);
  const page = await openApp(box, "settings?show=general");
  const scheme = () => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
  await radio(page, "Dark").check();
  await page.reload();
  await radio(page, "Dark").waitFor();
  assert.equal(await scheme(), "dark");

  await page.addInitScript(() => {
    for (const shelf of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, shelf, { value: null });
    }
  });
  await page.reload();
  await radio(page, "Light").check();
  assert.equal(await scheme(), "light");
});
