// The chat view as `tenon web` serves it, by the names that a user sees.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { launchChromium, newPage, serveWeb } from "../support/js/browser.js";
import { sandbox } from "../support/js/sandbox.js";

export const says = (text) => [{ says: text }];
export const edits = (from, to, path = "a.txt") => [
  [{ calls: "read", with: { path } }],
  [{ calls: "edit", with: { path, old_string: from, new_string: to } }],
];

// Imports a session called "Long" with so many messages, and gives its id. `turnOf` gives the nth prompt and reply.
export function importLong(box, messages, turnOf = (n) => [`Question ${n}?`, `Answer **${n}**.`]) {
  const reply = { model: "", asked_of: "", reasoning: "", native: "", usage: {}, stop: "end" };
  const entries = Array.from({ length: messages / 2 }, (_, n) => {
    const [asked, answered] = turnOf(n);
    return [
      { type: "user", id: `user-${n}`, content: [{ type: "text", text: asked }] },
      { type: "assistant", id: `reply-${n}`, text: answered, ...reply },
      { type: "turn_end", stop: "end", usage: {} },
    ];
  })
    .flat()
    .map((entry, n) => ({ seq: n + 1, time: Date.now() * 1000, entry }));
  const archive = { format: "tenon-session", version: 1, id: "long", title: "Long", cwd: box.cwd, entries };
  writeFileSync(join(box.root, "long.json"), JSON.stringify(archive));
  return box.run("import", join(box.root, "long.json")).trim();
}

const nextFrame = () => new Promise(requestAnimationFrame);

export function viewOf(page) {
  const view = page.getByRole("region", { name: "Chat", exact: true });
  const input = view.getByRole("textbox", { name: "Message", exact: true });
  const log = view.getByRole("log", { name: "Conversation" });
  const button = (name, within = view) => within.getByRole("button", { name, exact: typeof name === "string" });
  return {
    page,
    view,
    input,
    log,
    button,
    approval: view.getByRole("group", { name: "Approval" }),
    sheet: view.getByRole("dialog"),
    asking: page.locator("dialog.asking"),
    sees: (text) => log.getByText(text).first().waitFor(),
    choose: (name) => view.getByRole("option", { name }).first().click(),
    ready: () => button(/^Mode:/).waitFor(),
    idle: () => button("Stop").waitFor({ state: "detached" }),
    // For what no locator can wait for.
    async until(read, expected) {
      const deadline = Date.now() + 30_000;
      while (!isDeepStrictEqual(await read(), expected) && Date.now() < deadline) await page.evaluate(nextFrame);
      assert.deepEqual(await read(), expected);
    },
    // What was said, in order, without the buttons around it.
    messages: () => log.locator(".item .prompt, .message > .markdown").allInnerTexts(),
    typed: () => input.inputValue(),
    copied: () => page.evaluate(() => navigator.clipboard.readText()),
    // The reply is whole once it has its buttons.
    async turn(text, reply) {
      await input.fill(text);
      await input.press("Enter");
      await log.getByRole("article").filter({ hasText: reply }).getByRole("button", { name: "Star" }).last().waitFor();
      await button("Stop").waitFor({ state: "detached" });
    },
    async send(text, key = "Enter") {
      await input.fill(text);
      await input.press(key);
    },
  };
}

// Gives the function that opens a chat in a new sandbox. One browser serves a file's tests.
export function chats() {
  let browser;
  before(async () => (browser = await launchChromium()));
  after(() => browser.close());
  return async (t, script, { files, prepare, ...options } = {}) => {
    const box = await sandbox(t, script, files);
    const page = await newPage(browser, box, { permissions: ["clipboard-read", "clipboard-write"], ...options });
    await prepare?.(box, page);
    const url = await serveWeb(box);
    await page.goto(url);
    const chat = viewOf(page);
    await chat.ready();
    return { ...chat, box, url, browser };
  };
}
