// What a bot does on every platform. `open` gives a test its platform.
import assert from "node:assert/strict";
import { it } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { says, withBot, writes } from "./harness.js";
import { addForGood, killRepeatedly } from "./victim.js";

export const markup =
  "😀 @everyone @room @some_name <!channel> <@U1> *bold* _it_ ~~gone~~ ||hidden|| [a](https://a.example) ```code```\n" +
  "# title\n> quote\n- item & https://a.example/a_b \\*";

// Each message gets its reply, or is told that its turn was cut short.
export const botKills = (t, platform) =>
  killRepeatedly(t, async (box) => {
    if (platform.certificate) box.env.SSL_CERT_FILE = platform.certificate;
    box.defer(() => assert.deepEqual(platform.faults, []));
    platform.liftLimits?.(); // A daemon cannot know when the one before it last posted.
    const options = ["--url", platform.url, "--sender", platform.me];
    const { made, address } = await addForGood(box, platform.kind, options, platform.tokens);
    await platform.subscribe?.(() => address, made);
    const count = async (pattern) => (await platform.posts()).filter(({ text }) => pattern.test(text)).length;
    return async (task, wasKilled) => {
      const [reply, failure] = [new RegExp(`^Did ${task}$`), /^Failed: tenon stopped/];
      const failures = await count(failure);
      await platform.say(`Do ${task}`);
      await eventually(async () => (await count(reply)) > 0 || (wasKilled() && (await count(failure)) > failures));
    };
  });

export function everyBotsTests(name, open) {
  it(`${name}: only a listed sender is heard or can approve, and a turn can be taken back`, async (t) => {
    const platform = await open(t);
    const script = [writes("b.txt"), says("Written."), says("You are welcome.")];
    const box = await withBot(t, platform, script, { settings: { mode: "bypass" } });
    const choose = (question, n, from) =>
      question.buttons.length > 0
        ? platform.press(question, question.buttons[n - 1], from)
        : platform.say(`${n}`, from);

    await platform.say("Write c.txt", platform.stranger);
    await platform.say("Write b.txt if 1 < 2 && so on");
    const question = { ...(await box.sees(/Allow this\? Write b.txt[^]*\+new[^]*1\. Allow once/)) };
    assert.match(await box.lastMessage(1), /Write b.txt if 1 < 2 && so on/);
    assert.doesNotMatch(await box.request(1), /c\.txt|Said before/);
    assert.equal(question.buttons.length, platform.press ? 3 : 0);
    assert.equal((await box.channel(platform.kind)).stranger, platform.stranger);

    await choose(question, 1, platform.stranger);
    await platform.say("!status");
    await box.sees(/waits for an answer[^]*Mode: ask/);
    assert.ok(!box.has("b.txt"));
    await choose(question, 1);
    await box.sees(/^Written\.$/);
    assert.equal(box.read("b.txt"), "new\n");
    if (platform.edits !== false) {
      await box.sees(/^Done after 1 step\.\n• Write b.txt$/);
      const settled = (await platform.posts()).find(({ id }) => id === question.id);
      assert.deepEqual([settled.text.split("\n").at(-1), settled.buttons], ["→ Allow once", []]);
    }

    await platform.say("/checkpoints");
    const [turn] = /^\d+/.exec((await box.sees(/: Write b.txt.*\(1 file\)/)).text);
    await platform.say(`/revert ${turn}`);
    await box.sees(/^Undid/);
    assert.ok(!box.has("b.txt"));

    await platform.say("Thanks");
    await box.sees(/^You are welcome\.$/);
    assert.match(await box.request(3), /Written[^]*undid your changes/);
    assert.equal((await box.json("sessions")).length, 1);
  });

  it(`${name}: a long reply arrives whole and as text, within the rate limit, and without a token`, async (t) => {
    const platform = await open(t);
    const [token] = platform.tokens;
    const long = `${markup} é\n`.repeat(Math.ceil(platform.room / 140)) + "The end";
    const box = await withBot(t, platform, [says(`${token} ${long}`)]);
    platform.limitNext(platform.kind === "whatsapp" ? 1 : 2);
    await platform.say(`Is ${token} yours?`);
    await box.sees(/The end$/);
    const texts = (await platform.posts()).map(({ text }) => text).filter((text) => !/^(Working|Done)/.test(text));
    assert.ok(texts.length > 1);
    assert.equal(texts.join(""), `[TENON-HIDDEN-KEY] ${long}`);
    for (const text of [await box.request(1), box.log(), await box.ok(["gateway"]), await box.ok(["config", "get"])])
      assert.ok(platform.tokens.every((each) => !text.includes(each)));
  });

  it(`${name}: a message runs once, through a lost connection, a redelivery and kill -9`, async (t) => {
    const platform = await open(t);
    const script = [says("Ready."), [{ says: "Half" }, { holds: true }], says("Second."), says("Third.")];
    const box = await withBot(t, platform, script);
    platform.drop();
    await platform.say("Hello");
    await box.sees(/^Ready\.$/);

    const first = await platform.say("The first");
    await box.request(2);
    const second = await platform.say("The second");
    await box.sees(/^Queued/);
    await platform.deliver(first);
    await box.kill();
    platform.pause(0); // Only the dead daemon was told to wait.
    await box.start();
    await box.sees(/^Failed: tenon stopped in the middle of this turn/);
    await box.sees(/^Second\.$/);

    for (const delivery of [first, second]) await platform.deliver(delivery);
    await platform.say("The third");
    await box.sees(/^Third\.$/);
    assert.deepEqual((await box.request(4)).match(/The (first|second|third)/g), [
      "The first",
      "The second",
      "The third",
    ]);
    await eventually(async () => (await box.channel(platform.kind)).state === "ready");
  });
}
