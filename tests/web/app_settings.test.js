import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { sandbox } from "../support/js/sandbox.js";
import { button, gone, item, openApp, region, says, shown, textbox } from "./app.js";

const settings = (box) => JSON.parse(box.run("config", "export"));
const select = (page, name) => page.getByRole("combobox", { name, exact: true });

// Lists one model as Ollama and as OpenAI's API do, and notes the keys that it is sent.
async function modelList(box) {
  const keys = new Set();
  const server = createServer((request, response) => {
    keys.add(request.headers.authorization);
    const model = { id: "tiny", name: "tiny", model: "tiny" };
    const asOllama = { models: [model], capabilities: ["completion", "tools"] };
    response.end(JSON.stringify(request.url.startsWith("/api/") ? asOllama : { data: [model] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => server.close().closeAllConnections());
  return { port: server.address().port, keys };
}

test("a key is stored for its address, never shown, and removed", async (t) => {
  const box = await sandbox(t, []);
  const { port, keys } = await modelList(box);
  box.env.DEEPSEEK_BASE_URL = `http://127.0.0.1:${port}`;
  const page = await openApp(box, "settings");
  await item(page, "From ANTHROPIC_API_KEY").waitFor();
  await select(page, "Provider").selectOption("deepseek");
  await shown(page, `sent only to http://127.0.0.1:${port}`);

  const field = page.getByLabel("API key");
  await field.fill("two words");
  await button(page, "Store key").click();
  await shown(page, "nothing was stored");
  assert.equal(await field.inputValue(), "two words");
  await field.fill("made-up-key-of-some-length");
  await field.press("Enter");
  const stored = item(page, "Stored in a file");
  await stored.waitFor();
  assert.equal(await field.inputValue(), "");
  await button(page, "Look again").click();
  await shown(page, "up to date");
  assert.ok(keys.has("Bearer made-up-key-of-some-length"));
  assert.doesNotMatch(await page.evaluate(() => document.body.innerHTML + JSON.stringify(localStorage)), /made-up/);

  await button(stored, "Remove the key").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await gone(stored);
  assert.doesNotMatch(box.run("auth"), /deepseek/);
});

test("a found server is listed, and models are tested and made the default", async (t) => {
  const box = await sandbox(t, [says("Hello.")]);
  const { port } = await modelList(box);
  box.env.TENON_LOCAL_PORTS = `${port}`;
  const page = await openApp(box, "settings");
  const server = region(page, "Servers").getByText(`:${port}`);
  // A busy machine can miss the second that a server has to answer in.
  for (let tries = 0; tries < 20 && !(await server.isVisible()); tries++) {
    await button(page, "Look again").click();
    await shown(page, "up to date");
  }
  await server.waitFor();

  await button(item(page, "anthropic/").first(), "Test").click();
  await shown(page, "answers, but did not call the tool");
  await page.getByRole("searchbox").fill("ollama");
  await button(item(page, "ollama/tiny"), "Make default").click();
  await shown(page, "New sessions get ollama/tiny.");
  assert.equal(settings(box).model, "ollama/tiny");

  await page.getByRole("searchbox").fill("nobody/x");
  await button(page, "Use this name").click();
  await page.getByRole("alert").getByText("nobody").waitFor();
  await page.getByRole("searchbox").fill("anthropic/unlisted");
  await button(page, "Use this name").click();
  await shown(page, "New sessions get anthropic/unlisted.");
  await button(page, "Let tenon choose").click();
  await shown(page, "which tenon chose");
  assert.equal(settings(box).model, undefined);
});

test("rules are added, tried and removed", async (t) => {
  const box = await sandbox(t, []);
  const page = await openApp(box, "settings?show=permissions");
  const verdict = (text) =>
    region(page, "Try a command").getByRole("status").getByText(text, { exact: true }).waitFor();
  const add = async (rule) => {
    await textbox(page, "Rule").fill(rule);
    await button(page, "Add").click();
  };
  await textbox(page, "Command").fill("make all");
  await button(page, "Check").click();
  await verdict("Ask");

  await add("Bash(make");
  await region(page, "Rules").getByRole("alert").waitFor();
  assert.equal(await textbox(page, "Rule").inputValue(), "Bash(make");
  await add("Bash(make *)");
  await verdict("Allow");
  await select(page, "Effect").selectOption("deny");
  await select(page, "For").selectOption("All projects");
  await add("Bash(make all)");
  await verdict("Refuse");
  assert.deepEqual(settings(box).permissions, { deny: ["Bash(make all)"] });

  await button(item(page, "make all"), "Remove the rule").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await verdict("Allow");
  await button(item(page, "make *"), "Remove the rule").click();
  await verdict("Ask");
});

test("every mode is offered, and bypass is asked about", async (t) => {
  const box = await sandbox(t, []);
  const page = await openApp(box, "settings?show=permissions");
  const save = async (mode) => {
    await page.getByRole("radio", { name: new RegExp(`^${mode} `) }).check();
    await button(page, "Save mode").click();
  };
  await save("auto");
  await shown(page, "New sessions start in auto");
  await save("bypass");
  await button(page.getByRole("dialog"), "Cancel").click();
  assert.equal(settings(box).mode, "auto");
  await save("bypass");
  await button(page, "Use bypass").click();
  await shown(page, "New sessions start in bypass");
  assert.equal(settings(box).mode, "bypass");

  const offered = await page.locator("[name=mode]").evaluateAll((all) => all.map(({ value }) => value));
  assert.deepEqual(offered, JSON.parse(box.run("config", "schema")).properties.mode.enum);
});

test("trust is for the settings as they were shown", async (t) => {
  const config = (mode) => JSON.stringify({ mode, permissions: { allow: ["Bash(make *)"] } });
  const box = await sandbox(t, [], { ".tenon/config.json": config("auto") });
  const state = () => JSON.parse(box.run("trust", "show", "--json")).state;
  const page = await openApp(box, "settings?show=permissions");
  await item(page, "Waits for your trust").waitFor();
  await shown(page, 'mode = "auto"');

  box.write(".tenon/config.json", config("plan"));
  await button(page, "Trust").click();
  await shown(page, "have just changed");
  assert.equal(state(), "undecided");
  await shown(page, 'mode = "plan"');
  await button(page, "Trust").click();
  await shown(page, "sets “plan” instead");
  await gone(item(page, "Waits for your trust"));
  await button(page, "Revoke").click();
  await shown(page, "Not trusted");
  assert.equal(state(), "declined");
});
