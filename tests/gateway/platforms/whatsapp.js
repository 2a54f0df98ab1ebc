// WhatsApp's Cloud API, and the webhooks that it sends.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";

import { eventually } from "../../support/js/eventually.js";
import { board, serve } from "./server.js";

export async function whatsapp(t) {
  const tokens = ["made-up-access-token", "made-up-app-secret"];
  const wall = board();
  let address;
  let last = 0;

  function shown(text) {
    const [, inside] = /^```([^]*)```$/.exec(text) ?? [];
    assert.doesNotMatch(inside ?? text, inside ? /``/ : /[*_~`]/, "that is markup");
    return inside?.replaceAll("\u200B", "") ?? text;
  }

  const { server, faults, url } = await serve(t, (request, body) => {
    if (request.headers.authorization !== `Bearer ${tokens[0]}`)
      return [401, { error: { message: "Invalid", code: 190 } }];
    assert.ok(request.url === "/500/messages" && body.messaging_product === "whatsapp");
    if (wall.admit()) return [400, { error: { message: "Pair rate limit hit", code: 131056 } }];
    const text = body.type === "text" ? body.text.body : body.interactive.body.text;
    assert.ok(body.type === "text" ? text.length <= 4096 && !body.text.preview_url : text.length <= 1024);
    const buttons = body.interactive?.action.buttons.map(({ reply }) => ({ label: reply.title, data: reply.id })) ?? [];
    assert.ok(buttons.length <= 3 && buttons.every(({ label }) => label.length <= 20));
    assert.match(body.to ?? body.recipient, body.to ? /^\d+$/ : /^[A-Z]{2}\.\w+$/);
    return [200, { messages: [{ id: wall.put({ chat: body.to ?? body.recipient, text: shown(text), buttons }) }] }];
  });

  async function notify(news, secret = tokens[1]) {
    const value = { messaging_product: "whatsapp", metadata: { phone_number_id: "500" }, ...news };
    const body = JSON.stringify({
      object: "whatsapp_business_account",
      entry: [{ changes: [{ field: "messages", value }] }],
    });
    const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
    return (await fetch(await address(), { method: "POST", headers, body })).status;
  }
  const timeIn = (seconds) => String(Math.floor(Date.now() / 1000) + seconds);
  const deliver = (message) => eventually(async () => (await notify({ messages: [message] })) === 200 && message);
  return {
    ...wall,
    kind: "whatsapp",
    me: "15550100",
    stranger: "15550166",
    room: 4096,
    edits: false,
    tokens,
    url,
    faults,
    deliver,
    notify,
    drop: () => server.closeAllConnections(),
    async subscribe(where, token) {
      address = where;
      const confirm = async (given) =>
        fetch(`${await address()}?hub.mode=subscribe&hub.challenge=1158&hub.verify_token=${given}`);
      assert.equal(await (await confirm(token)).text(), "1158");
      assert.equal((await confirm("another")).status, 401);
    },
    stamp: () => ({ timestamp: timeIn(0) }),
    // It counts in seconds, and a person takes some to answer.
    say: (body, from = "15550100", more = {}) =>
      deliver({ id: `wamid.${++last}`, from, timestamp: timeIn(30), type: "text", text: { body }, ...more }),
    press: (_post, { data }, from = "15550100") =>
      deliver({ id: `wamid.${++last}`, from, type: "interactive", interactive: { button_reply: { id: data } } }),
  };
}
