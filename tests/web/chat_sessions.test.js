// Sessions over time: tabs, branches, long histories and lost connections.
import assert from "node:assert/strict";
import { test } from "node:test";

import { chats, edits, importLong, says } from "./chat.js";

const open = chats();
const holds = { holds: true };
const twoReplies = [says("A."), says("B.")];

// Lets a test cut the page's connection, and keep it cut.
function cable() {
  const state = { isCut: false, dropsReplies: false, ends: [] };
  const prepare = (_box, page) =>
    page.routeWebSocket(/rpc$/, (socket) => {
      if (state.isCut) return socket.close();
      const server = socket.connectToServer();
      server.onMessage((frame) => state.dropsReplies || socket.send(frame));
      state.ends = [socket, server];
    });
  return {
    prepare,
    deafen: () => (state.dropsReplies = true),
    mend: () => Object.assign(state, { isCut: false, dropsReplies: false }),
    cut() {
      state.isCut = true;
      return Promise.all(state.ends.map((end) => end.close()));
    },
  };
}

test("a session from a terminal appears in the list and is taken over; a closed tab runs on", async (t) => {
  const [read, edit] = edits("old", "new");
  const script = [read, edit, [holds, { says: "Done." }]];
  const { box, view, sheet, button, sees } = await open(t, script);
  await button("All sessions").click();
  box.run("run", "--background", "From a shell");
  await button(/Needs you From a shell/, sheet).click();
  await button("Allow once").click();
  await box.request(3);
  await view.getByRole("tab", { name: /From a shell/ }).press("Delete");
  await view.getByRole("tab", { name: "New session" }).waitFor();
  box.release();
  await button(/Done From a shell/).click();
  await sees("Done.");
});

test("tabs keep their own drafts over a reload, and sessions can be renamed and deleted", async (t) => {
  const { page, view, sheet, asking, input, button, turn, until, typed, messages } = await open(t, twoReplies);
  await turn("First", "A.");
  await input.fill("half a thought");
  await button("New session").click();
  await turn("Second", "B.");
  await page.reload();
  await until(messages, ["Second", "B."]);
  await input.press("Alt+PageUp");
  await until(messages, ["First", "A."]);
  assert.equal(await typed(), "half a thought");

  await button("All sessions").click();
  const row = (text) => sheet.getByRole("listitem").filter({ hasText: text });
  await row("First").hover();
  await button("Rename", row("First")).click();
  await asking.getByLabel("Title").fill("Renamed");
  await asking.getByLabel("Title").press("Enter");
  await row("Second").hover();
  await button("Delete", row("Second")).click();
  await button("Delete", asking).click();
  await until(() => view.locator("[role=tab]").allInnerTexts(), ["Renamed"]);
});

test("typed text outlives a refused rename, a slip on the tab's cross and the deletion of its session", async (t) => {
  const { prepare, cut, mend } = cable();
  const { box, page, view, asking, input, button, choose, turn, until, typed } = await open(t, twoReplies, { prepare });
  const tab = (name) => view.getByRole("tab", { name });
  await turn("First", "A.");
  await button("Session menu").click();
  await choose("Rename");
  await page.keyboard.type("Better");
  await cut();
  await view.locator(".link-banner").waitFor();
  await page.keyboard.press("Enter");
  await asking.getByRole("alert").waitFor();
  mend();
  await view.locator(".link-banner").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await asking.waitFor({ state: "detached" });
  await tab("Better").waitFor();

  await page.keyboard.type("half a thought");
  await tab("Better").getByTitle("Close tab").click();
  await button("Cancel", asking).click();
  assert.equal(await typed(), "half a thought");

  await button("Session menu").click();
  box.run("delete", JSON.parse(box.run("sessions", "--json"))[0].session_id);
  await tab("New session").waitFor();
  await view.getByRole("dialog").waitFor({ state: "detached" });
  await input.press("End");
  assert.equal(await typed(), "half a thought");
  await tab("New session").press("Delete");
  await button("Discard it", asking).click();
  await until(typed, "");
});

test("editing and retrying make branches, which the switcher and the tree move between", async (t) => {
  const script = ["A.", "B.", "C.", "D."].map(says);
  const { page, view, sheet, input, button, turn, until, typed, messages } = await open(t, script);
  await turn("One", "A.");
  await turn("Two", "B.");
  await input.fill("put aside");
  await button("Edit").last().click();
  await until(typed, "Two");
  await page.reload();
  await until(messages, ["One", "A.", "Two", "B."]);
  await turn("Three", "C.");
  await until(messages, ["One", "A.", "Three", "C."]);
  assert.equal(await typed(), "put aside");

  await button("Retry").last().click();
  await until(messages, ["One", "A.", "Three", "D."]);
  await view.getByRole("group", { name: "Branch 3 of 3" }).waitFor();
  await button("Previous branch").click();
  await until(messages, ["One", "A.", "Three", "C."]);
  await button("3 branches").click();
  await button(/^One/, sheet).click();
  await until(messages, ["One", "A.", "Two", "B."]);
});

test("a failed call's error goes into a new try", async (t) => {
  const script = [[{ calls: "read", with: { path: "gone.txt" } }], says("No luck."), says("Better.")];
  const { box, input, button, turn, until, typed, sees } = await open(t, script);
  await turn("Read it", "No luck.");
  await button("Retry with this error").click();
  await until(async () => /^Read it\n\nLast time.*gone.txt/.test(await typed()), true);
  await input.press("Enter");
  await sees("Better.");
  assert.doesNotMatch(await box.request(3), /No luck/);
});

test("a message can be left out, the goal changed, the history compacted and the session forked", async (t) => {
  const script = ["Alpha.", "Beta.", "Gamma.", "The gist of it."].map(says);
  const { box, view, button, choose, turn, sees, idle, until } = await open(t, script);
  await turn("One", "Alpha.");
  await turn("Two", "Beta.");
  await button("More").last().click();
  await choose("Leave out");
  await sees("Left out of what the model is sent");
  await button("Edit the goal").click();
  await view.getByRole("textbox", { name: "Goal" }).fill("Ship it");
  await view.getByRole("textbox", { name: "Goal" }).press("Enter");
  await view.getByRole("group", { name: "Goal" }).getByText("Ship it").waitFor();
  await turn("Three", "Gamma.");
  assert.doesNotMatch(await box.request(3), /Beta\./);

  await button("Session menu").click();
  await choose("Compact now");
  await button(/^Compacted/).click();
  await sees("The gist of it.");
  await idle();
  await button("Session menu").click();
  await choose("Fork into");
  await until(() => view.getByRole("tab").count(), 2);
  await sees("Gamma.");
});

test("nothing is lost or doubled when the connection drops or the page reloads in mid-stream", async (t) => {
  const { prepare, cut, mend } = cable();
  const read = { calls: "read", with: { path: "a.txt" } };
  const script = [
    [{ says: "One" }, holds, { says: " two" }, read],
    [{ says: "Three" }, holds, { says: " four" }, holds, { says: " five" }],
  ];
  const { box, page, view, button, input, send, sees, until, typed, messages } = await open(t, script, { prepare });
  await send("Count");
  await sees("One");
  await cut();
  await view.getByRole("status").locator("p").waitFor();
  await send("typed meanwhile");
  box.release();
  await box.request(2);
  mend();
  await until(messages, ["Count", "One two", "Three"]);
  box.release();
  await until(messages, ["Count", "One two", "Three four"]);
  await page.reload();
  await input.waitFor();
  box.release();
  await until(messages, ["Count", "One two", "Three four five"]);
  assert.equal(await button(/^Read a.txt/).count(), 1);
  assert.equal(await typed(), "typed meanwhile");
});

test("the output of the user's own command stays over a reconnection", async (t) => {
  const { prepare, cut, mend } = cable();
  const { box, view, log, send, sees, turn, idle } = await open(t, twoReplies, { prepare });
  const output = log.locator(".output", { hasText: "42" });
  await turn("First", "A.");
  await send("!echo $((6 * 7))");
  await output.waitFor();
  await idle();
  await cut();
  await view.locator(".link-banner").waitFor();
  box.run("run", "--continue", "From a shell");
  mend();
  await sees("B.");
  assert.equal(await output.count(), 1);
});

test("a message whose receipt was lost comes back, and sending it again does not double it", async (t) => {
  const { prepare, cut, deafen, mend } = cable();
  const { box, input, send, turn, until, typed, messages } = await open(t, [says("A."), says("B.")], { prepare });
  deafen();
  await send("Once");
  await box.request(1);
  await cut();
  await until(typed, "Once");
  mend();
  await until(messages, ["Once", "A."]);
  await input.press("Enter");
  await until(typed, "");
  await turn("Next", "B.");
  assert.deepEqual(await messages(), ["Once", "A.", "Next", "B."]);
});

test("a session goes on after the daemon is killed in mid-stream", async (t) => {
  const { box, button, send, sees } = await open(t, [[{ says: "Half" }, holds], says("Whole.")]);
  await send("Go");
  await sees("Half");
  process.kill(JSON.parse(box.run("daemon", "status", "--json")).pid, "SIGKILL");
  await button("Continue").click();
  await sees("Whole.");
});

test("a long history is paged in, stays put while a reply streams, and opens at a search hit", async (t) => {
  const prepare = (box) => importLong(box, 600);
  const script = [[{ says: "Start" }, holds, { says: "\n\nmore".repeat(60) }]];
  const { box, page, view, log, sheet, button, send, sees, idle, until, messages } = await open(t, script, { prepare });
  await button(/Long/).click();
  await sees("Question 299?");
  assert.ok((await messages()).length < 70);
  await send("Go on");
  await sees("Start");

  await log.hover();
  const old = log.getByText("Question 200?");
  while ((await old.count()) === 0) await page.mouse.wheel(0, -1500);
  await old.scrollIntoViewIfNeeded();
  await button("Latest").waitFor();
  const numbers = (await messages()).flatMap((text) => /^Question (\d+)/.exec(text)?.[1] ?? []).map(Number);
  assert.deepEqual(
    numbers,
    numbers.map((_, n) => numbers[0] + n),
  );
  assert.ok(numbers.length <= 50);
  const place = async () => Math.round((await old.boundingBox()).y);
  const before = await place();
  box.release();
  await idle();
  assert.equal(await place(), before);
  await button("Latest").click();
  await until(() => log.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight < 2), true);
  await sees("more");

  await button("All sessions").click();
  await sheet.getByRole("searchbox").fill("Question 17?");
  await button(/Question 17\?/, sheet).click();
  await view.locator(".sought", { hasText: "Question 17?" }).waitFor();
  const { y } = await view.locator(".sought").boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height);
});

test("a sub-agent asks in its parent's tab, and opens in one of its own", async (t) => {
  const calls = (tool, input) => [{ calls: tool, with: input }];
  const script = [calls("agent", { prompt: "Make it" }), calls("bash", { command: "touch made" }), ...twoReplies];
  const { view, input, button, sees, until, messages } = await open(t, script);
  const send = async (text) => {
    await input.fill(text);
    await input.press("Enter");
  };
  await send("Delegate");
  await button("Allow once").click();
  await sees(/^B\.$/);
  await send("/subagents open");
  await view.getByRole("tab", { name: /code: Make it/ }).waitFor();
  await until(messages, ["Make it", "A."]);
  await send("/subagents up");
  await sees(/^B\.$/);
});
