// The bots, against servers that follow each platform's documentation.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { says, sessionIs, withBot, writes } from "./harness.js";
import { discord } from "./platforms/discord.js";
import { slack } from "./platforms/slack.js";
import { telegram } from "./platforms/telegram.js";
import { whatsapp } from "./platforms/whatsapp.js";
import { everyBotsTests } from "./scenarios.js";

// They spend their time waiting for the platforms' pace.
describe("bots", { concurrency: 8 }, () => {
  for (const open of [telegram, slack, discord, whatsapp]) everyBotsTests(open.name, open);

  for (const open of [telegram, slack, discord]) {
    it(`${open.name}: /stop is heard while posts wait out a rate limit`, async (t) => {
      const platform = await open(t);
      const box = await withBot(t, platform, [[{ holds: true }]]);
      await platform.say("Think long");
      await box.request(1);
      platform.limitNext(600);
      await platform.say("!status");
      await eventually(async () => /429/.test((await box.channel(platform.kind)).problems[0]));
      platform.drop();
      const [{ session_id }] = await box.json("sessions");
      await platform.say("And then");
      await eventually(async () => /And then/.test(await box.ok(["run", "--resume", session_id, "/queue"])));
      await platform.say("!stop");
      await sessionIs(box, session_id, "idle");
    });
  }

  for (const open of [telegram, slack, discord, whatsapp]) {
    it(`${open.name}: a yes that was written before the question, and comes late, approves nothing`, async (t) => {
      const platform = await open(t);
      const box = await withBot(t, platform, [[{ holds: true }, ...writes("b.txt")], says("Written.")]);
      await platform.say("Write");
      await box.request(1);
      const early = platform.stamp();
      box.release();
      await box.sees(/Allow this/);
      await platform.say("yes", platform.me, early);
      await box.sees(/not counted/);
      await box.sees(/Allow this/);
      assert.ok(!box.has("b.txt"));
      await platform.say("yes");
      await box.sees(/^Written\.$/);
      assert.ok(box.has("b.txt"));
    });
  }

  for (const open of [slack, whatsapp]) {
    it(`${open.name}: a reply outlasts a token that has expired`, async (t) => {
      const platform = await open(t);
      const box = await withBot(t, platform, [says("Kept.")]);
      platform.tokens[0] += "-renewed";
      await platform.say("Hello");
      await eventually(async () => (await box.json("sessions"))[0].state === "done");
      await eventually(async () => /invalid/i.test((await box.channel(platform.kind)).problems[0]));
      await box.add(platform.kind, ["--new-tokens"], platform.tokens);
      await box.sees(/^Kept\.$/);
    });
  }

  it("telegram: in a group it hears only what is meant for it, and answers in the topic", async (t) => {
    const platform = await telegram(t);
    const box = await withBot(t, platform, [says("Here.")]);
    const inTopic = { chat: { id: -5, type: "supergroup" }, is_topic_message: true, message_thread_id: 9 };
    await platform.say("Small talk", "11", inTopic);
    await platform.say("/stop@other_bot", "11", inTopic);
    await platform.say("@tenon_bot where are you?", "11", inTopic);
    assert.equal((await box.sees(/^Here\.$/)).chat, "-5/9");
    assert.match(await box.lastMessage(1), /"where are you\?"/);
    await platform.say(undefined, "11", { photo: [{}] });
    assert.equal((await box.sees(/cannot read a message that is not text/)).chat, "11");
    await platform.press({}, { data: "0:1" });
    await box.sees(/no longer open/);
    await eventually(() => platform.answered.length === 1);
  });

  it("slack: a mention starts a thread, and a refreshed socket goes on", async (t) => {
    const platform = await slack(t);
    const box = await withBot(t, platform, [writes("b.txt"), says("Written.")]);
    const first = platform.socket();
    first.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
    await eventually(() => platform.socket() !== first);

    await platform.say("Small talk", "UME", { channel: "C1", channel_type: "channel" });
    await platform.say("An echo", "UME", { bot_id: "B1" });
    const text = "<@UBOT> see <http://a.py|a.py> and <https://b.example/?x&amp;y|this>";
    await platform.say("", "UME", { type: "app_mention", channel: "C1", ts: "5.5", text });
    const question = await box.sees(/Allow this/);
    assert.equal(question.chat, "C1/5.5");
    assert.match(await box.lastMessage(1), /"see a.py and this \(https:\/\/b.example\/\?x&y\)"/);
    await platform.press(question, question.buttons[0]);
    assert.equal((await box.sees(/^Written\.$/)).chat, "C1/5.5");
    await platform.acknowledged();
  });

  it("discord: it beats, resumes a dead connection, and starts anew when told to", async (t) => {
    const platform = await discord(t, { interval: 500 });
    const { state } = platform;
    const box = await withBot(t, platform, [says("One."), says("Two.")]);
    await eventually(() => state.beats.some((sequence) => sequence >= 1));
    state.answersBeats = false;
    await eventually(() => state.resumed > 0);
    assert.equal(state.identified, 1);

    await platform.say("Small talk", "11", { guild_id: "1", channel_id: "general", mentions: [] });
    await platform.say("<@700> hello", "11", { guild_id: "1", channel_id: "general", mentions: [{ id: "700" }] });
    assert.equal((await box.sees(/^One\.$/)).chat, "general");
    assert.match(await box.lastMessage(1), /"hello"/);

    platform.socket().send(JSON.stringify({ op: 9, d: false }));
    await eventually(() => state.identified === 2);
    await eventually(async () => (await box.channel("discord")).state === "ready");
    await box.ok(["daemon", "stop"]);
    await platform.say("While it was away");
    await box.start();
    await box.sees(/^Two\.$/);

    state.closesWith = 4014;
    platform.drop();
    await eventually(async () => /4014 Not so/.test((await box.channel("discord")).problems[0]));
  });

  it("whatsapp: a delivery with a wrong signature is not heard", async (t) => {
    const platform = await whatsapp(t);
    const box = await withBot(t, platform, [says("Heard.")]);
    const message = { id: "wamid.x", from: platform.me, type: "text", text: { body: "Forged" } };
    assert.equal(await platform.notify({ messages: [message] }, "another-secret"), 401);
    await platform.say("Genuine");
    await box.sees(/^Heard\.$/);
    assert.doesNotMatch(await box.request(1), /Forged/);
  });

  it("whatsapp: a question that fails after it was accepted is told of, and takes no yes", async (t) => {
    const platform = await whatsapp(t);
    const box = await withBot(t, platform, [writes("b.txt")]);
    await platform.say("Write");
    const { id } = await box.sees(/Allow this/);
    await platform.say("!status");
    await box.sees(/waits for an answer/); // So the daemon has had the question's id.
    await platform.notify({ statuses: [{ id, status: "failed", errors: [{ code: 131026, title: "Undeliverable" }] }] });
    await box.sees(/could not be posted here/);
    await platform.say("yes");
    await box.sees(/not counted/);
    assert.ok(!box.has("b.txt"));
  });

  it("whatsapp: one who hides their number can be listed, and a post that fails later is named", async (t) => {
    const platform = { ...(await whatsapp(t)), me: "US.1349" };
    const box = await withBot(t, platform, [says("One."), says("Two.")]);
    const say = (id, from) => platform.deliver({ id, ...from, type: "text", text: { body: "Hello" } });
    await say("a", { from_user_id: "US.66" });
    assert.equal((await box.channel("whatsapp")).stranger, "US.66");
    await say("b", { from_user_id: "US.1349" });
    assert.equal((await box.sees(/^One\.$/)).chat, "US.1349");
    await say("c", { from_user_id: "US.1349", from: "15550100" });
    assert.equal((await box.sees(/^Two\.$/)).chat, "15550100");

    const errors = [{ code: 131047, title: "Re-engagement message", error_data: { details: "Over 24 hours" } }];
    await eventually(async () => {
      await platform.notify({ statuses: [{ status: "failed", errors }] });
      assert.match((await box.channel("whatsapp")).problems[0], /131047: Re-engagement message\. Over 24 hours/);
    });
  });
});
