// What happens during a turn: streaming, calls, approvals, questions and the queue.
import assert from "node:assert/strict";
import { test } from "node:test";

import { chats, edits, says, viewOf } from "./chat.js";

const open = chats();
const holds = { holds: true };
const runs = (command, more) => [{ calls: "bash", with: { command, ...more } }];

test("a reply streams as Markdown, with its reasoning, and can be copied and starred", async (t) => {
  const reply = "It is **bold**.\n\n```py\ndef f():\n    return 1\n```";
  const parts = [{ thinks: "Let me see." }, { says: reply.slice(0, 30) }, holds, { says: reply.slice(30) }];
  const { box, page, log, view, button, send, sees, until, copied } = await open(t, [parts]);
  await send("Hello");
  await log.locator("strong", { hasText: "bold" }).waitFor();
  await log.locator(".hljs-keyword", { hasText: "def" }).waitFor();
  box.release();
  await log.locator(".hljs-keyword", { hasText: "return" }).waitFor();
  await button("Thought").click();
  await log.locator(".fold-body", { hasText: "Let me see." }).waitFor();

  await button("Copy code").click();
  await until(copied, "def f():\n    return 1");
  await button("Copy").last().click();
  await until(copied, reply);
  await view.locator("[aria-live=polite]", { hasText: "It is" }).waitFor();
  await button(/Context and cost: \d+% · \$.* tok\/s/).click();
  await view.getByText(/tokens in the model's window/).waitFor();
  await page.keyboard.press("Escape");

  await button("Star").click();
  await view.getByRole("button", { name: "Star", pressed: true }).waitFor();
  await page.reload();
  await sees("It is");
  await view.getByRole("button", { name: "Star", pressed: true }).waitFor();
});

test("an edit shows its diff, waits for approval, and can be undone, redone and kept", async (t) => {
  const { box, approval, view, button, send, sees, idle } = await open(t, [...edits("old", "new"), says("Done.")]);
  await send("Change it");
  await approval.locator("ins", { hasText: "new" }).waitFor();
  assert.equal(await approval.locator("del").innerText(), "old\n");
  assert.equal(box.read("a.txt"), "old\n");
  await button("Allow once").click();
  await sees("Done.");
  await idle();
  assert.equal(box.read("a.txt"), "new\n");

  await button("Undo all").click();
  await sees("Undid the changes to a.txt.");
  assert.equal(box.read("a.txt"), "old\n");
  await button("Redo").click();
  await sees("Redid the changes");
  await button("1 file changed").click();
  await button("Keep a.txt").click();
  await view.getByText("1 file changed").waitFor({ state: "detached" });
  assert.equal(box.read("a.txt"), "new\n");
});

test("an undo that later edits are in the way of asks first", async (t) => {
  const { box, button, asking, send, sees, idle } = await open(t, [...edits("old", "new"), says("Done.")]);
  await send("Change it");
  await button("Allow once").click();
  await sees("Done.");
  await idle();
  box.write("a.txt", "mine\n");
  await button("Undo all").click();
  await asking.getByText("In conflict with later changes").waitFor();
  assert.equal(box.read("a.txt"), "mine\n");
  await asking.getByRole("radio", { name: "Overwrite them" }).check();
  await button("Undo", asking).click();
  await sees("Undid the changes");
  assert.equal(box.read("a.txt"), "old\n");
});

test("only the last undo offers its redo", async (t) => {
  const files = { "a.txt": "old\n", "b.txt": "old\n" };
  const script = [...edits("old", "new"), ...edits("old", "new", "b.txt"), says("Done.")];
  const prepare = (box) => box.run("config", "set", "mode", "accept-edits");
  const { box, button, turn, sees } = await open(t, script, { files, prepare });
  await turn("Change both", "Done.");
  await button("2 files changed").click();
  for (const name of Object.keys(files)) {
    await button(`Undo ${name}`).click();
    await sees(`Undid the changes to ${name}.`);
  }
  assert.equal(await button("Redo").count(), 1);
  await button("Redo").click();
  await sees("Redid the changes to b.txt.");
  assert.deepEqual([box.read("a.txt"), box.read("b.txt"), await button("Redo").count()], ["old\n", "new\n", 0]);
});

test("a command of the user's waits in the queue, shown once, and comes back as it was typed", async (t) => {
  const { box, view, log, input, send, until, typed } = await open(t, [[{ says: "Working" }, holds]]);
  await send("Start");
  await box.request(1);
  await send("!echo later");
  await view.getByRole("list", { name: "Queue" }).getByText("echo later").waitFor();
  assert.doesNotMatch(await log.innerText(), /echo later/);
  await input.press("ArrowUp");
  await until(typed, "!echo later");
});

test("keys typed as an approval appears approve nothing, and the keyboard alone can answer it", async (t) => {
  const [read, edit] = edits("old", "new");
  const { box, page, approval, view, send, sees } = await open(t, [read, [holds, ...edit], says("Fine.")]);
  await send("Change it");
  await box.request(2);
  await page.keyboard.type("yes, ");
  box.release();
  await approval.getByRole("button", { name: "Allow once", disabled: false }).waitFor();
  await page.keyboard.type("1 and then\n");
  await view.getByRole("list", { name: "Queue" }).getByText("yes, 1 and then").waitFor();
  assert.equal(box.read("a.txt"), "old\n");

  await page.keyboard.press("Alt+a");
  await page.keyboard.press("1");
  await sees("Fine.");
  assert.equal(box.read("a.txt"), "new\n");
  assert.match(await box.request(3), /yes, 1 and then/);
});

test("a rejection carries its note, and invisible characters in a command are spelled out", async (t) => {
  const { box, approval, button, send, sees } = await open(t, [runs("touch a\u202eb"), says("Very well.")]);
  await send("Go");
  await approval.getByText("touch a<U+202E>b", { exact: true }).waitFor();
  await approval.getByRole("textbox").fill("use another name");
  await button("Reject").click();
  await sees("Very well.");
  assert.match(await box.request(2), /use another name/);
});

test("the first answer withdraws the card from other windows", async (t) => {
  const first = await open(t, [...edits("old", "new"), says("Done.")]);
  await first.send("Change it");
  await first.approval.waitFor();
  const second = viewOf(await first.page.context().newPage());
  await second.page.goto(first.url);
  await second.button("Allow once").click();
  await first.approval.waitFor({ state: "detached" });
  await first.sees("Done.");
});

test("the model's question takes a choice or the user's own words", async (t) => {
  const asks = (question) => [{ calls: "ask", with: { question, choices: ["tabs", "spaces"] } }];
  const { box, view, button, send, sees } = await open(t, [asks("Which?"), asks("Sure?"), says("Noted.")]);
  await send("Format it");
  await button("spaces").click();
  await view.getByRole("group", { name: "Question" }).getByText("Sure?").waitFor();
  await view.getByRole("textbox", { name: "Your answer" }).fill("3 of each");
  await view.getByRole("textbox", { name: "Your answer" }).press("Enter");
  await sees("Noted.");
  assert.match(await box.request(2), /tool_result.*spaces/);
  assert.match(await box.request(3), /3 of each/);
});

test("a plan is approved into a mode, and its steps become the to-do list", async (t) => {
  const plan = [{ calls: "present_plan", with: { plan: "## The way", steps: ["Read", "Write"] } }];
  const { view, approval, button, choose, send, sees, idle } = await open(t, [plan, says("On it.")]);
  await button("Mode: ask").click();
  await choose(/^plan/);
  await button("Mode: plan").waitFor();
  await send("Plan it");
  await approval.getByRole("heading", { name: "The way" }).waitFor();
  await button(/edit freely/).click();
  await sees("On it.");
  await idle();
  await button("Mode: accept-edits").waitFor();

  await button("To do 0/2").click();
  await view.getByRole("checkbox", { name: "Read" }).click();
  await button("To do 1/2").waitFor();
  await view.getByRole("textbox", { name: "Add an item" }).fill("Test");
  await view.getByRole("textbox", { name: "Add an item" }).press("Enter");
  await button("To do 1/3").waitFor();
});

test("a project's settings wait for trust", async (t) => {
  const files = { ".tenon/config.json": '{"mode": "accept-edits"}' };
  const { approval, button, send, sees } = await open(t, [says("Hi.")], { files });
  await send("Hello");
  await approval.getByText(/mode = "accept-edits"/).waitFor();
  await button("Trust them until they change").click();
  await sees("Hi.");
  await button("Mode: accept-edits").waitFor();
});

test("a turn that is stuck pauses, and takes a hint", async (t) => {
  const again = [{ calls: "read", with: { path: "missing.txt" } }];
  const { box, approval, button, send, sees } = await open(t, [again, again, again, again, says("Found.")]);
  await send("Look");
  await approval.getByRole("heading", { name: "Continue?" }).waitFor();
  await approval.getByRole("textbox").fill("it is a.txt");
  await button("Retry with a hint").click();
  await sees("Found.");
  assert.match(await box.request(5), /it is a.txt/);
});

test("a command shows its output live, takes input, and goes on as a job", async (t) => {
  const command = 'echo "name?"; while read -r name; do echo "hi $name"; done';
  const { log, sheet, button, send, sees } = await open(t, [runs(command, { terminal: true }), says("It runs.")]);
  const type = async (within, text) => {
    await within.getByRole("textbox", { name: "Input for the command" }).fill(text);
    await within.getByRole("textbox", { name: "Input for the command" }).press("Enter");
    await within.locator(".output", { hasText: `hi ${text}` }).waitFor();
  };
  await send("Greet");
  await button("Allow once").click();
  await log.locator(".output", { hasText: "name?" }).waitFor();
  await type(log, "Ada");
  await button("Run in the background").click();
  await sees("It runs.");
  await button("1 job").click();
  await type(sheet, "Bob");
  await button("Stop the job").click();
  await button("Close").click();
  await button("1 job").waitFor({ state: "detached" });
});

test("the input is masked while a command asks for a password", async (t) => {
  const { log, button, send } = await open(t, [runs('read -rs -p "Password: " word', { terminal: true })]);
  await send("Log in");
  await button("Allow once").click();
  await log.getByLabel("Input for the command").and(log.locator("[type=password]")).waitFor();
});

test("queued messages can be moved, edited and removed, and a stop gives them back", async (t) => {
  const { box, view, input, button, send, sees, until, typed } = await open(t, [[{ says: "Working" }, holds]]);
  const queue = view.getByRole("list", { name: "Queue" }).getByRole("listitem");
  const queued = async () => (await queue.allInnerTexts()).map((text) => text.split(" ")[0]);
  await send("Start");
  await box.request(1);
  for (const text of ["one", "two", "three"]) await send(text, "Alt+Enter");
  await until(queued, ["one", "two", "three"]);
  await button("Move to the front").last().click();
  await until(queued, ["three", "one", "two"]);
  await button("Remove from the queue").first().click();
  await until(queued, ["one", "two"]);
  await input.press("ArrowUp");
  await until(typed, "two");
  await input.press("Escape");
  await sees("Stopped.");
  await until(typed, "two\n\none");
});

test("a failed turn says why, also after a reload, and can be tried again", async (t) => {
  const { page, log, button, send, sees, until, messages } = await open(t, [[{ fails: 400 }], says("Better.")]);
  await send("Hello");
  await sees("a scripted failure");
  await page.reload();
  await button("Retry").waitFor();
  assert.equal(await log.getByText("a scripted failure").count(), 1);
  await button("Retry").click();
  await until(messages, ["Hello", "Better."]);
  assert.equal(await log.getByText("a scripted failure").count(), 0);
});
