// What the editor tells the model, the other ways to ask, and setting up.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

import { eventually } from "../support/js/eventually.js";
import { startedIn } from "./harness.js";
import { numbered, reads, says, suite } from "./suite.js";

const scenario = await suite({ extensions: [fileURLToPath(new URL("fixture", import.meta.url))] });
const files = {
  "a.txt": numbered(),
  "b.txt": numbered({ 7: "seventh of b" }),
  "bad.json": '{\n  "a": 1\n  "b": 2\n}\n',
};

scenario(
  "the selection, open files, problems and added lines reach the model",
  { files, script: [says("Fixing."), says("Noted."), says("Nothing.")] },
  async (window, box) => {
    await window.openFile("bad.json");
    await window.editor.locator(".squiggly-error").waitFor();
    await window.keys("F8", "Escape", "Control+.");
    await window.page.locator(".action-widget", { hasText: "Fix with tenon" }).waitFor();
    await window.keys("Enter");
    assert.match(await box.request(1), /Fix this in bad\.json.*Line 3.*Expected comma/);
    await window.log.getByText("Fixing.").waitFor();
    await window.tab("bad.json").dblclick();

    await window.openFile("b.txt");
    await window.keys(...Array(6).fill("ArrowDown"), "Shift+End", "Control+Alt+;");
    await eventually(async () => (await window.chat.getByText("b.txt:7").count()) === 2);
    await window.openFile("a.txt");
    await window.keys("Control+End", "Shift+ArrowUp");
    await window.chat.getByText("a.txt:40").waitFor();
    await window.prompt("Look");
    const told = JSON.stringify(JSON.parse(await box.request(2)).messages.at(-1));
    for (const part of ["seventh of b", "line 40.", "bad.json"]) assert.ok(told.includes(part), `${part} in ${told}`);
    await window.log.getByText("Noted.").waitFor();

    await window.openFile("a.txt");
    await window.keys("Control+Home", "ArrowDown", "Shift+End");
    await window.chat.getByRole("button", { name: /Remove a\.txt:2/ }).click();
    await window.prompt("And without?");
    assert.doesNotMatch(JSON.stringify(JSON.parse(await box.request(3)).messages.at(-1)), /line 2\./);
  },
);

scenario(
  "@tenon answers in VS Code's own chat, in one session for a thread",
  {
    files,
    script: [reads("a.txt"), says("It has **forty** lines."), says("As I said.")],
    settings: { "chat.disableAIFeatures": false },
  },
  async (window, box) => {
    const answer = (hasText) => window.page.locator(".interactive-response", { hasText });
    await window.command("Fixture: Open Chat");
    await window.page.locator(".chat-input-toolbars", { hasText: "Stand-in" }).waitFor();
    await window.page.locator(".interactive-input-editor .monaco-editor.focused").waitFor();
    await window.page.keyboard.insertText("@tenon How long is a.txt?");
    await window.keys("Enter");
    await answer("It has forty lines.").waitFor();
    await window.page.locator(".interactive-response.chat-response-loading").waitFor({ state: "detached" });
    await window.page.keyboard.insertText("Sure?");
    await window.keys("Enter");
    await answer("As I said.").waitFor();
    assert.match(await box.request(3), /How long.*Sure\?/);
  },
);

scenario("keys, providers and the default model are set by commands", {}, async (window, box) => {
  await window.command("tenon: Add Provider");
  await window.answer("name", "corp");
  await window.answer("address", box.env.ANTHROPIC_BASE_URL);
  await window.choice("anthropic").click();
  await window.answer("API key for corp", "made-up-key-of-corp");
  await window.notification("goes only to").waitFor();
  assert.match(box.run("auth", "list"), /corp/);
  assert.match(box.run("config", "get", "providers.corp.format"), /anthropic/);

  await window.command("tenon: Remove API Key");
  await window.choice("corp").click();
  await window.notification("Removed the key of corp").waitFor();
  assert.doesNotMatch(box.run("auth", "list"), /corp/);

  await window.command("tenon: Set API Key");
  await window.choice("anthropic").waitFor();
  await window.input.fill("corp");
  await window.choice("corp").click();
  await window.answer("API key for corp", "another-made-up-key");
  await eventually(() => assert.match(box.run("auth", "list"), /corp/));

  await window.command("tenon: Choose Default Model");
  await window.choice("haiku").click();
  await window.notification("New sessions use").waitFor();
  assert.match(box.run("config", "get", "model"), /haiku/);

  await window.command("tenon: Check Set-up");
  await window.choice("model").waitFor();
  await window.keys("Escape");
  await window.command("tenon: Get Started");
  await window.editor.getByText("Review its changes").waitFor();
});

scenario("it says what to do without tenon, and starts once that is there", { installed: false }, async (window) => {
  await window.status("not installed").click();
  await window.page.getByText("The tenon program was not found. Install").waitFor();
  window.install();
  await window.message.waitFor();
  await window.status(/tenon\s*$/).waitFor();
});

scenario(
  "nothing is started in a folder that is not trusted",
  { settings: { "security.workspace.trust.enabled": true, "security.workspace.trust.startupPrompt": "never" } },
  async (window, box) => {
    await window.command("tenon: Open Chat");
    await window.page.getByRole("button", { name: "Manage Workspace Trust" }).click();
    const trust = window.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust/ });
    await trust.first().waitFor();
    assert.deepEqual(startedIn(box), []);
    await trust.first().click();
    await eventually(() => box.run("daemon", "status"));
  },
);
