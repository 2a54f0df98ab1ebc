// Slack's Web API and Socket Mode, over TLS.
import assert from "node:assert/strict";

import { WebSocketServer } from "ws";

import { eventually } from "../../support/js/eventually.js";
import { board, certify, serve } from "./server.js";

export async function slack(t) {
  const tokens = ["xoxb-made-up-bot-token", "xapp-made-up-app-token"];
  const wall = board({ gap: 1, idOf: (n) => `1700000000.${String(n).padStart(6, "0")}` });
  const unacknowledged = new Map();
  const tickets = new Set();
  let socket;
  let last = 0;

  function post(body, id) {
    const wait = wall.admit(body.channel);
    if (wait) return [429, { ok: false, error: "ratelimited" }, { "retry-after": wait }];
    assert.doesNotMatch(body.text, /[<>]/);
    assert.ok(body.parse === "none" && !body.link_names);
    if (!id) assert.deepEqual([body.mrkdwn, body.unfurl_links, body.unfurl_media], [false, false, false]);
    const [
      {
        type,
        elements: [
          {
            elements: [shown],
          },
        ],
      },
      actions,
    ] = body.blocks;
    assert.ok(type === "rich_text" && shown.type === "text" && shown.text.length <= 3000);
    const buttons = actions?.elements.map(({ text, action_id }) => ({ label: text.text, data: action_id })) ?? [];
    assert.ok(buttons.every(({ label }) => label.length <= 75));
    const chat = [body.channel, body.thread_ts].filter(Boolean).join("/");
    return [200, { ok: true, ts: wall.put({ chat, text: shown.text, buttons }, id) }];
  }

  function answer(request, body) {
    const method = request.url.slice(1);
    const needed = tokens[method === "apps.connections.open" ? 1 : 0];
    if (request.headers.authorization !== `Bearer ${needed}`) return [200, { ok: false, error: "invalid_auth" }];
    if (method === "auth.test") return [200, { ok: true, user_id: "UBOT" }];
    if (method === "chat.postMessage") return post(body);
    if (method === "chat.update") return post(body, body.ts);
    assert.equal(method, "apps.connections.open");
    tickets.add(`/link/?ticket=${++last}`);
    return [200, { ok: true, url: `${url.replace("http", "ws")}/link/?ticket=${last}` }];
  }
  const certificate = certify(t);
  const { server, faults, url } = await serve(t, answer, certificate);

  const sockets = new WebSocketServer({ server, verifyClient: ({ req }) => tickets.delete(req.url) });
  t.after(() => sockets.clients.forEach((each) => each.terminate()));
  sockets.on("connection", (opened) => {
    socket = opened.on("error", () => {}).on("message", (text) => unacknowledged.delete(JSON.parse(text).envelope_id));
    for (const envelope of [{ type: "hello" }, ...unacknowledged.values()]) socket.send(JSON.stringify(envelope));
  });

  const deliver = async (delivery) => {
    const envelope = { ...delivery, envelope_id: `e${++last}` };
    unacknowledged.set(envelope.envelope_id, envelope);
    // In two frames, with a ping between them.
    const text = JSON.stringify(envelope);
    socket.send(text.slice(0, 9), { fin: false });
    socket.ping();
    socket.send(text.slice(9));
    return delivery;
  };
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return {
    ...wall,
    kind: "slack",
    me: "UME",
    stranger: "UOTHER",
    room: 3000,
    tokens,
    url,
    certificate,
    faults,
    deliver,
    stamp: () => ({ ts: wall.nextId() }),
    drop: () => socket.terminate(),
    socket: () => socket,
    acknowledged: () => eventually(() => unacknowledged.size === 0),
    say(text, user = "UME", more = {}) {
      const event = { type: "message", channel_type: "im", channel: `D${user}`, user, text: escaped(text) };
      return deliver({ type: "events_api", payload: { event: { ...event, ts: wall.nextId(), ...more } } });
    },
    press({ id: ts, chat }, { data }, user = "UME") {
      const [id, thread_ts] = chat.split("/");
      const payload = { type: "block_actions", user: { id: user }, channel: { id }, message: { ts, thread_ts } };
      return deliver({
        type: "interactive",
        payload: { ...payload, actions: [{ action_id: data, action_ts: `${++last}` }] },
      });
    },
  };
}
