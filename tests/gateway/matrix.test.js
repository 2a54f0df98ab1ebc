// The Matrix bot, against a real homeserver. `scripts/test --full` supplies that.
import assert from "node:assert/strict";
import { after, it } from "node:test";

import { says, withBot, writes } from "./harness.js";
import { matrix, synapse } from "./platforms/matrix.js";
import { botKills, everyBotsTests } from "./scenarios.js";

if (!process.env.TENON_TEST_SYNAPSE) {
  console.log("Skipped: TENON_TEST_SYNAPSE does not name Synapse's synapse_homeserver.");
  process.exit(77);
}
const homeserver = await synapse({ after }, process.env.TENON_TEST_SYNAPSE);

everyBotsTests("matrix", (t) => matrix(t, homeserver));

it("Kills: each message runs once, and is answered", async (t) => botKills(t, await matrix(t, homeserver)));

it("a yes that was written before the question, and comes late, approves nothing", async (t) => {
  const platform = await matrix(t, homeserver);
  const box = await withBot(t, platform, [[{ holds: true }, ...writes("b.txt")], says("Written.")]);
  await platform.say("Write");
  await box.request(1);
  const { promise, resolve } = Promise.withResolvers();
  platform.state.delay = promise;
  await platform.say("yes");
  box.release();
  await box.sees(/Allow this/);
  resolve();
  await box.sees(/not counted/);
  await box.sees(/Allow this/);
  assert.ok(!box.has("b.txt"));
  await platform.say("yes");
  await box.sees(/^Written\.$/);
});

it("the homeserver's own rate limit is obeyed, and it highlights nothing for anyone", async (t) => {
  const platform = await matrix(t, homeserver);
  const name = platform.stranger;
  const long = `@room ${name} ${name.slice(1).split(":")[0]} ${"word ".repeat(9_800)}The end`;
  const box = await withBot(t, platform, [says(long)]);
  await platform.say("Tell all");
  await box.sees(/The end$/);
  assert.ok(platform.state.limited > 0);
  assert.deepEqual(await platform.notifications(), []);
});

it("it joins no stranger's room, takes no edit for a message, and says what it cannot read", async (t) => {
  const platform = await matrix(t, homeserver);
  const box = await withBot(t, platform, [says("Heard.")]);
  await platform.inviteAsStranger();
  const { event_id } = await platform.send({ msgtype: "m.notice", body: "A notice" });
  await platform.send({ msgtype: "m.text", body: "* An edit", "m.relates_to": { rel_type: "m.replace", event_id } });
  await platform.send({ algorithm: "m.megolm.v1.aes-sha2", ciphertext: "x", session_id: "s" }, "m.room.encrypted");
  await box.sees(/cannot read an encrypted message/);
  const body = "> <@a:test.invalid> A quote\n\nA reply";
  await platform.send({ msgtype: "m.text", body, "m.relates_to": { "m.in_reply_to": { event_id } } });
  await box.sees(/^Heard\.$/);
  assert.match(await box.lastMessage(1), /"A reply"/);
  assert.equal((await platform.bot.ask("GET", "/joined_rooms")).joined_rooms.length, 1);
});
