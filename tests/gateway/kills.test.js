// What holds for each kind of channel when the daemon is killed inside its work, and the other side tries again.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { describe, it } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { discord } from "./platforms/discord.js";
import { slack } from "./platforms/slack.js";
import { telegram } from "./platforms/telegram.js";
import { whatsapp } from "./platforms/whatsapp.js";
import { botKills } from "./scenarios.js";
import { addForGood, killRepeatedly } from "./victim.js";

const postUntilAnswered = (url, headers, body) =>
  eventually(async () => {
    const response = await fetch(url, { method: "POST", headers: headers(), body });
    return { status: response.status, ...(await response.json()) };
  });

const webhook = async (box, finished) => {
  const { made, address } = await addForGood(box, "webhook");
  return async (task, wasKilled) => {
    const body = JSON.stringify({ prompt: `Do ${task}`, session: "one" });
    const signature = createHmac("sha256", made).update(body).digest("hex");
    const headers = () => ({ "x-hub-signature-256": `sha256=${signature}` });
    const { status } = await postUntilAnswered(address, headers, body);
    assert.ok(status === 202 || (status === 200 && wasKilled()), `status ${status}`);
    await eventually(() => finished.has(task) || wasKilled());
    assert.equal((await postUntilAnswered(address, headers, body)).repeated, true);
  };
};

const endpoint = (headerOf) => async (box) => {
  const { made, address } = await addForGood(box, "openai");
  return async (task, wasKilled) => {
    let tries = 0;
    const headers = () => ({ authorization: `Bearer ${made}`, ...headerOf(task, tries++) });
    const body = JSON.stringify({ messages: [{ role: "user", content: `Do ${task}` }] });
    const answer = await postUntilAnswered(`${address}/chat/completions`, headers, body);
    if (answer.status === 409 && wasKilled()) return;
    assert.equal(answer.choices?.[0].message.content, `Did ${task}`, JSON.stringify(answer));
  };
};

describe("Kills", { concurrency: true }, () => {
  for (const open of [telegram, slack, discord, whatsapp])
    it(`${open.name}: each message runs once, and is answered`, async (t) => botKills(t, await open(t)));

  it("a webhook's delivery runs once", (t) => killRepeatedly(t, webhook));

  for (const [name, headerOf] of [
    ["an Idempotency-Key", (task) => ({ "idempotency-key": task })],
    ["an SDK's count of retries", (_task, tries) => ({ "x-stainless-retry-count": tries })],
  ])
    it(`a completion with ${name} runs no command twice`, (t) =>
      killRepeatedly(t, endpoint(headerOf), { mayRepeat: true }));
});
