// What is the same on every platform: rights, questions, commands, set-up, and the daemon's life.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually } from "../support/js/eventually.js";
import { attend, says, withBot, withGateway, writes } from "./harness.js";
import { discord } from "./platforms/discord.js";
import { slack } from "./platforms/slack.js";
import { telegram } from "./platforms/telegram.js";

async function chat(t, script, options) {
  const platform = await discord(t); // It sets no pace.
  return { ...platform, ...(await withBot(t, platform, script, options)) };
}
const sessionOf = async (box) => (await box.json("sessions"))[0].session_id;

describe("chats", { concurrency: 4 }, () => {
  it("only a plain yes approves, a no carries its reason, and an old button answers nothing", async (t) => {
    const box = await chat(t, [writes("b.txt"), writes("c.txt"), says("One."), says("Two.")]);
    await box.say("Write");
    const first = { ...(await box.sees(/Allow this\? Write b.txt/)) };
    assert.doesNotMatch(first.text, /Always/);
    await box.say("yes, but not there");
    await box.sees(/no answer to the open question/);
    await box.say("No, call it c.txt");
    await box.sees(/Allow this\? Write c.txt/);
    assert.match(await box.lastMessage(2), /rejected this call, and said: call it c.txt/);
    await box.press(first, first.buttons[0]);
    await box.sees(/no longer open/);
    assert.ok(!box.has("b.txt") && !box.has("c.txt"));
    await box.say("Yes!");
    await box.sees(/^Two\.$/);
    assert.ok(box.has("c.txt"));
    assert.match(await box.lastMessage(4), /yes, but not there/);
    assert.deepEqual(box.state.answered, [6]);
  });

  it("another client can answer, and what it allows itself is not the chat's", async (t) => {
    const box = await chat(t, [writes("b.txt"), says("One."), writes("c.txt")]);
    await box.say("Write");
    const question = await box.sees(/Allow this/);
    const [editor, sessionId] = [await attend(box), await sessionOf(box)];
    await editor.answer(sessionId, "allow");
    await box.sees(/^One\.$/);
    assert.match(question.text, /→ no longer asked$/);
    await editor.call("session/set_config_option", { sessionId, configId: "mode", value: "bypass" });
    await box.say("Again");
    await box.sees(/Allow this\? Write c.txt/);
  });

  for (const who of ["another client", "another sender"]) {
    it(`a yes does not pass to the question that follows one which ${who} answered`, async (t) => {
      const script = [writes("b.txt"), writes("c.txt"), says("Both.")];
      const box = await chat(t, script, { options: ["--sender", "12"] });
      await box.say("Write");
      await box.sees(/Allow this\? Write b.txt/);
      if (who === "another sender") await box.say("yes", "12", { channel_id: "dm11" });
      else await (await attend(box)).answer(await sessionOf(box), "allow");
      await box.sees(/Allow this\? Write c.txt/);
      await box.say("yes");
      await box.sees(/not counted/);
      await box.sees(/Allow this\? Write c.txt/);
      assert.ok(box.has("b.txt") && !box.has("c.txt"));
      await box.say("yes");
      await box.sees(/^Both\.$/);
      assert.ok(box.has("c.txt"));
    });
  }

  it("an answer that overtakes its question's receipt counts only if it was written later", async (t) => {
    const box = await chat(t, [writes("b.txt"), says("Written.")]);
    let receipt = Promise.withResolvers();
    box.state.beforeAnswer = (text) => /Reply with a number/.test(text) && receipt.promise;
    const overtake = async (stamp, then) => {
      await box.sees(/Allow this[^]*Reply with a number/);
      await box.say("yes", "11", stamp);
      await box.say("Small talk", then);
      await eventually(async () => (await box.channel("discord")).stranger === then); // So the yes has been heard.
      assert.ok(!box.has("b.txt"));
      receipt.resolve();
      receipt = Promise.withResolvers();
    };
    const early = box.stamp();
    await box.say("Write");
    await overtake(early, "66");
    await box.sees(/not counted/);
    await overtake({}, "67");
    await box.sees(/^Written\.$/);
  });

  it("what was written before the model's question is a message, and no answer", async (t) => {
    const box = await chat(t, [[{ calls: "ask", with: { question: "Which colour?" } }], says("One."), says("Two.")]);
    const early = box.stamp();
    await box.say("Paint it");
    await box.sees(/^Which colour/);
    await box.say("And the door", "11", early);
    await box.sees(/^Queued/);
    await box.say("Green");
    await box.sees(/^Two\.$/);
    assert.match(await box.lastMessage(2), /Green/);
    assert.match(await box.lastMessage(3), /And the door/);
  });

  for (const [part, content] of [
    ["whole", "banned\n"],
    ["in part", `banned\n${"a line\n".repeat(300)}`],
  ]) {
    it(`a question that is refused ${part} is told of, takes no yes, and can be answered elsewhere`, async (t) => {
      const box = await chat(t, [writes("b.txt", content), says("Written.")]);
      box.state.refuses = /banned/;
      await box.say("Write");
      const [, id] = /tenon attach (\w+)/.exec((await box.sees(/could not be posted here/)).text);
      await box.say("yes");
      await box.sees(/not counted/);
      await box.sees(/could not be posted here/);
      assert.ok(!box.has("b.txt"));
      assert.match(box.log(), /Blocked by automatic moderation/);
      await (await attend(box)).answer(id, "allow");
      await box.sees(/^Written\.$/);
    });
  }

  it("the model's question takes any words", async (t) => {
    const asks = [{ calls: "ask", with: { question: "Which colour?", choices: ["Red", "Blue"] } }];
    const box = await chat(t, [asks, asks, says("Fine.")]);
    await box.say("Paint it");
    const question = await box.sees(/^Which colour\?\n\n1\. Red\n2\. Blue/);
    await box.press(question, question.buttons[1]);
    await box.sees(/^Which colour/);
    await box.say("no idea");
    await box.sees(/^Fine\.$/);
    assert.match(await box.lastMessage(2), /Blue/);
    assert.match(await box.lastMessage(3), /no idea/);
  });

  it("/stop ends the turn and its queue, /new starts afresh, and no other command runs", async (t) => {
    const box = await chat(t, [[{ says: "Half" }, { holds: true }], says("Fresh.")]);
    await box.say("Think long");
    await box.sees(/^Working…/);
    await box.say("And then");
    await box.say("/new");
    await box.sees(/Not done: a turn is running/);
    await box.say("/run touch made");
    await box.sees(/There is no \/run in a chat/);
    await box.say("/STOP");
    await box.sees(/queued message was dropped/);
    await box.sees(/^Stopped\.$/);
    await box.say("/new");
    await box.say("/etc/hosts is what?");
    await box.sees(/^Fresh\.$/);
    assert.doesNotMatch(await box.request(2), /Think long|And then/);
    assert.ok(!box.has("made"));
  });

  it("/revert takes back a turn and all after it; the rights that were named hold, and follow the settings", async (t) => {
    const turns = ["b", "c", "d", "secret"].flatMap((name) => [writes(`${name}.txt`), says(`Turn ${name}.`)]);
    const box = await chat(t, turns, { options: ["--mode", "accept-edits", "--deny", "Edit(secret.txt)"] });
    for (const name of ["b", "c", "d", "secret"]) {
      await box.say(`Write ${name}`);
      await box.sees(new RegExp(`^Turn ${name}`));
    }
    await box.say("/revert 1");
    await box.sees(/there is no checkpoint 1/);
    await box.say("/checkpoints");
    await box.say(`/revert ${/(\d+): Write c/.exec((await box.sees(/: Write d/)).text)[1]}`);
    await box.sees(/^Undid changes of several turns/);
    assert.deepEqual(
      ["b", "c", "d", "secret"].filter((name) => box.has(`${name}.txt`)),
      ["b"],
    );

    await box.ok(["config", "set", "gateway.channels.discord.senders", '["12"]']);
    await box.say("Write more");
    await eventually(async () => (await box.channel("discord")).stranger === box.me);
  });

  it("an upgrade keeps the turn, its question and the connection", async (t) => {
    const box = await chat(t, [writes("b.txt"), says("Written.")]);
    await box.say("Write");
    const before = await box.sees(/Allow this/);
    await box.offerUpgrade();
    const after = await box.sees(/Allow this/);
    assert.match(box.log(), /handing over/);
    await box.press(before, before.buttons[0]);
    await box.sees(/no longer open/);
    await box.press(after, after.buttons[0]);
    await box.sees(/^Written\.$/);
  });

  it("a reply that could not be sent before kill -9 is sent after it", async (t) => {
    const box = await chat(t, [says("Kept.")]);
    box.limitNext(600);
    await box.say("Hello");
    await eventually(async () => /429/.test((await box.channel("discord")).problems[0]));
    await eventually(async () => (await box.json("sessions"))[0].state === "done");
    await box.kill();
    box.pause(0);
    await box.start();
    await box.sees(/^Kept\.$/);
  });

  it("the daemon stays while the gateway is on, and off is off after a restart", async (t) => {
    const box = await chat(t, [says("Still here.")], { settings: { idle_seconds: 1 } });
    await sleep(2_500); // Nothing must happen, so there is no event to wait for.
    await box.say("Hello");
    await box.sees(/^Still here\.$/);
    await box.ok(["gateway", "stop"]);
    await eventually(() => !fs.existsSync(join(box.env.TENON_HOME, "run/tenond.sock")));
    assert.deepEqual([(await box.json("gateway")).on, (await box.channel("discord")).state], [false, "off"]);
  });

  it("a missing or wrong credential is named, and never shown", async (t) => {
    const [platform, other] = [await telegram(t), await slack(t)];
    const box = await withGateway(t, [], { storesKey: false });
    const add = (kind, input, ...options) => box.cli(["gateway", "add", kind, "--sender", "11", ...options], input);

    assert.match((await add("slack", other.tokens[0], "--url", other.url)).stderr, /the app-level token is missing/);
    assert.match((await add("matrix", "")).stderr, /needs its homeserver/);
    assert.match((await add("matrix", "", "--url", "http://matrix.invalid")).stderr, /must start with https/);
    assert.match((await add("telegram", "short", "--url", platform.url)).stderr, /the bot token is too short/);
    assert.match((await add("telegram", "", "--url", platform.url, "--mode", "wild")).stderr, /wild/);
    assert.deepEqual(await box.json("gateway"), { on: false, channels: [] });

    const wrong = await add("telegram", "700:a-wrong-made-up-token", "--url", platform.url);
    assert.equal(wrong.status, 1);
    assert.match(wrong.stdout, /failed[^]*answered 401: Unauthorized: \[TENON-HIDDEN-KEY\]/);
    assert.doesNotMatch(box.log(), /a-wrong-made-up/);

    const right = await add("telegram", `\uFEFF${platform.tokens[0]}\r\n\r\n`, "--new-tokens");
    assert.match(right.stdout, /ready[^]*ANTHROPIC_API_KEY is set only in this shell.*`tenon auth login`/);
    assert.doesNotMatch(await box.ok(["auth", "list"]), /telegram/);

    await box.ok(["config", "set", "gateway.channels.telegram.url", other.url]);
    assert.match((await box.cli(["gateway", "start"])).stdout, /no bot token is stored for http.*tenon gateway add/);
    await box.ok(["gateway", "remove", "telegram"]);
    assert.doesNotMatch(fs.readFileSync(join(box.env.TENON_HOME, "credentials.json"), "utf8"), /telegram/);
    assert.deepEqual([platform.faults, other.faults], [[], []]);
  });

  it("a project cannot open a channel, even a trusted one", async (t) => {
    const box = await withGateway(t, []);
    box.write(".tenon/config.json", JSON.stringify({ gateway: { channels: { webhook: { folder: box.cwd } } } }));
    await box.ok(["trust", "grant"]);
    assert.deepEqual(await box.json("gateway"), { on: false, channels: [] });
    assert.match((await box.cli(["doctor"])).stdout, /"gateway" is ignored/);
  });
});
