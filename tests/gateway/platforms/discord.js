// Discord's REST API and Gateway.
import assert from "node:assert/strict";

import { WebSocketServer } from "ws";

import { board, serve } from "./server.js";

export async function discord(t, { interval = 40_000 } = {}) {
  const token = "made-up.discord.token";
  const wall = board();
  const state = { identified: 0, resumed: 0, beats: [], answersBeats: true, answered: [], closesWith: 0 };
  let events = []; // Of the session.
  const nonces = new Map();
  let socket;
  let last = 1_000_000; // Of the presses.

  function post(channel, body, id) {
    if (nonces.has(body.nonce)) return [200, { id: nonces.get(body.nonce) }];
    const wait = wall.admit();
    if (wait) return [429, { message: "You are being rate limited.", retry_after: wait, global: false }];
    if (state.refuses?.test(body.content)) return [400, { message: "Blocked by automatic moderation", code: 200000 }];
    assert.ok(body.content.length <= 2000 && body.flags & 4);
    assert.deepEqual(body.allowed_mentions, { parse: [] });
    if (!id) assert.ok(body.enforce_nonce && body.nonce.length <= 25);
    const parts = /(https?:\/\/[^\s<\\]+)|\\([^\w\s]|_)/g;
    assert.doesNotMatch(body.content.replaceAll(parts, ""), /[*_~`|<[@]|^[#>-]/m, "that is markup");
    const buttons = body.components[0]?.components.map(({ label, custom_id }) => ({ label, data: custom_id })) ?? [];
    assert.ok(buttons.length <= 5 && buttons.every(({ label }) => label.length <= 80));
    const made = wall.put({ chat: channel, text: body.content.replaceAll(parts, "$1$2"), buttons }, id);
    if (!id) nonces.set(body.nonce, made);
    const isLast = wall.numberOf(made) % 3 === 0; // Of its bucket.
    if (isLast) wall.pause(0.2);
    return [200, { id: made }, { "x-ratelimit-remaining": isLast ? 0 : 1, "x-ratelimit-reset-after": "0.2" }];
  }

  const { server, faults, url } = await serve(t, async (request, body) => {
    assert.match(request.headers["user-agent"], /^DiscordBot \(/);
    if (request.headers.authorization !== `Bot ${token}`) return [401, { message: "401: Unauthorized", code: 0 }];
    if (request.url === "/gateway/bot") return [200, { url: url.replace("http", "ws") }];
    if (request.url.startsWith("/interactions/")) return (state.answered.push(body.type), [204]);
    const [, channel, id] = /^\/channels\/(\w+)\/messages(?:\/(\d+))?$/.exec(request.url);
    assert.equal(request.method, id ? "PATCH" : "POST");
    const answer = post(channel, body, id);
    await state.beforeAnswer?.(body.content);
    return answer;
  });

  const dispatch = (name, d) => {
    events.push({ op: 0, t: name, d, s: events.length + 1 });
    socket?.send(JSON.stringify(events.at(-1)));
  };
  const sockets = new WebSocketServer({ server });
  t.after(() => sockets.clients.forEach((each) => each.terminate()));
  sockets.on("connection", (opened, request) => {
    const send = (frame) => opened.send(JSON.stringify(frame));
    if (!request.url.endsWith("?v=10&encoding=json")) faults.push(request.url);
    socket = undefined;
    send({ op: 10, d: { heartbeat_interval: interval } });
    opened
      .on("error", () => {})
      .on("message", (text) => {
        const { op, d } = JSON.parse(text);
        if (op === 1) return (state.beats.push(d), state.answersBeats && send({ op: 11 }));
        if (d.token !== token || state.closesWith) return opened.close(state.closesWith || 4004, "Not so");
        if (op === 6 && (d.session_id !== `s${state.identified}` || !request.url.startsWith("/resume")))
          return send({ op: 9, d: false });
        socket = opened;
        state.answersBeats = true;
        if (op === 6) {
          ++state.resumed;
          events.slice(d.seq).forEach(send);
          return dispatch("RESUMED", {});
        }
        if (d.intents !== 4608) faults.push(`intents ${d.intents}`);
        events = [];
        const resume_gateway_url = `${url.replace("http", "ws")}/resume`;
        dispatch("READY", { session_id: `s${++state.identified}`, resume_gateway_url, user: { id: "700" } });
      });
  });

  const deliver = async (event) => (dispatch(...event), event);
  return {
    ...wall,
    kind: "discord",
    me: "11",
    stranger: "66",
    room: 2000,
    tokens: [token],
    url,
    faults,
    state,
    deliver,
    stamp: () => ({ id: wall.nextId() }),
    drop: () => socket.terminate(),
    socket: () => socket,
    say: (content, id = "11", more = {}) =>
      deliver([
        "MESSAGE_CREATE",
        { id: wall.nextId(), type: 0, channel_id: `dm${id}`, author: { id }, content, ...more },
      ]),
    press: ({ chat }, { data }, id = "11") =>
      deliver([
        "INTERACTION_CREATE",
        { id: `${++last}`, type: 3, token: "once", channel_id: chat, user: { id }, data: { custom_id: data } },
      ]),
  };
}
