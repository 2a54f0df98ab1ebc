// Writing a message: completion, attachments, options and the first run.
import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { useLocalServer } from "../support/js/local_server.js";
import { chats, says } from "./chat.js";

const open = chats();
const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

function hand(target, type, name, mimeType, base64) {
  return target.evaluate(
    (element, [type, name, mimeType, base64]) => {
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name, { type: mimeType }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    [type, name, mimeType, base64],
  );
}

test("@ completes a file, whose text reaches the model", async (t) => {
  const files = { "docs/my notes.md": "the secret word\n" };
  const { box, page, view, until, typed } = await open(t, [says("Read.")], { files });
  await page.keyboard.type("See @note");
  await view.getByRole("option", { name: /my notes.md/, selected: true }).waitFor();
  await page.keyboard.press("Tab");
  await until(typed, 'See @"docs/my notes.md" ');
  await page.keyboard.type("now\n");
  assert.match(await box.request(1), /the secret word/);
});

test("/ completes commands, ! runs one, and Up brings them back", async (t) => {
  const { page, view, log, input, button, send, sees, until, typed } = await open(t, []);
  await page.keyboard.type("/hel");
  await view.getByRole("option", { name: /^\/help/ }).waitFor();
  await page.keyboard.press("Enter");
  await sees("List the commands");
  await send("!echo $((6 * 7))");
  await log.locator(".output", { hasText: "42" }).waitFor();
  await send("/pin a.txt");
  await button("Remove a.txt").click();
  await button("Remove a.txt").waitFor({ state: "detached" });
  await input.press("ArrowUp");
  await until(typed, "/pin a.txt");
  await input.press("ArrowUp");
  await until(typed, "!echo $((6 * 7))");
  await input.press("ArrowDown");
  await input.press("ArrowDown");
  await until(typed, "");
});

test("Enter neither sends with Shift nor while a character is being composed", async (t) => {
  const { page, input, typed } = await open(t, []);
  await page.keyboard.type("one");
  await page.keyboard.press("Shift+Enter");
  await input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.keyboard.type("two");
  assert.equal(await typed(), "one\ntwo");
});

test("pasted and dropped files go with the message, and other kinds are refused", async (t) => {
  const { box, input, log, button, send, sees } = await open(t, [says("Seen.")]);
  await hand(input, "paste", "shot.png", "image/png", png);
  await hand(log, "drop", "error log.txt", "text/plain", btoa("line 7 broke"));
  await hand(log, "drop", "unwanted.txt", "text/plain", btoa("never sent"));
  await hand(log, "drop", "a.zip", "application/zip", btoa("PK\0\0"));
  await sees("a.zip cannot be attached");
  await button("Remove shot.png").waitFor();
  await button("Remove error log.txt").waitFor();
  await button("Remove unwanted.txt").click();
  await send("Look");
  const request = await box.request(1);
  assert.match(request, /image\/png/);
  assert.match(request, /line 7 broke/);
  assert.doesNotMatch(request, /never sent/);
  await log.getByRole("article").getByText("error log.txt").waitFor();
  await log.getByRole("article").locator("img").waitFor();
});

test("an attachment is no part of a command, and waits for the next message", async (t) => {
  const { log, button, send } = await open(t, []);
  await hand(log, "drop", "notes.txt", "text/plain", btoa("echo from-the-file"));
  await button("Remove notes.txt").waitFor();
  await send("!echo typed");
  await log.locator(".output", { hasText: "typed" }).waitFor();
  assert.doesNotMatch(await log.innerText(), /from-the-file/);
  await button("Remove notes.txt").waitFor();
});

test("a message that the daemon refuses returns to the input", async (t) => {
  const { log, send, until, typed } = await open(t, []);
  await send("/todo done 7");
  await log.getByText("the list is empty").waitFor();
  await until(typed, "/todo done 7");
});

test("model and effort are chosen by keyboard", async (t) => {
  const { box, page, sheet, button, send } = await open(t, [says("Hi.")]);
  await send("/model");
  await sheet.getByRole("option", { name: /haiku/ }).first().waitFor();
  await page.keyboard.type("haiku\n");
  await button(/^Model: anthropic\/.*haiku/).waitFor();
  await page.keyboard.type("/effort high\n");
  await button("Reasoning effort: high").waitFor();
  await page.keyboard.type("Hello\n");
  assert.match(JSON.parse(await box.request(1)).model, /haiku/);
});

test("the first run takes a key and a model", async (t) => {
  let address;
  const prepare = ({ env }) => {
    address = env.ANTHROPIC_BASE_URL;
    delete env.ANTHROPIC_BASE_URL;
    delete env.ANTHROPIC_API_KEY;
  };
  const { box, sheet, button, choose, sees, turn } = await open(t, [says("Hi.")], { prepare });
  await sees("Welcome to tenon");
  // Only now, as an address alone counts as a model that is set up.
  box.run("config", "set", "providers.anthropic.url", address);
  await button("Paste an API key").click();
  await choose("anthropic");
  await sheet.getByText(`It is sent only to ${address}`).waitFor();
  await sheet.getByLabel("Key for anthropic").fill("made-up-key");
  await sheet.getByLabel("Key for anthropic").press("Enter");
  await choose(/sonnet/);
  await button(/^Model: anthropic/).waitFor();
  await turn("Hello", "Hi.");
});

test("a local server is offered only on the first run", async (t) => {
  let lists = 0;
  const prepare = (box, page) => {
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => (lists += /must_choose/.test(payload))));
    return useLocalServer(box);
  };
  const { log, button, sees, turn } = await open(t, [], { prepare });
  await button("Use lmstudio/warm").click();
  await button(/^Model: lmstudio/).waitFor();
  await turn("Hello", "Local.");
  const before = lists;
  await button("New session").click();
  await eventually(() => assert.ok(lists > before));
  await sees("What shall we do");
  assert.equal(await log.getByText("Welcome to tenon").count(), 0);
  await turn("Again", "Local.");
});
