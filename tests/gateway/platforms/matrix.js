// A real homeserver, Synapse, which talks to no other. The bot reaches it through a proxy that can cut and repeat.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json as jsonOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually } from "../../support/js/eventually.js";
import { serve } from "./server.js";

// Returns a function that calls its client API. It listens on a socket file, so no port has to be found.
export async function synapse(t, program) {
  const folder = fs.mkdtempSync(join(tmpdir(), "tenon-synapse-"));
  const socketPath = join(folder, "socket");
  const plenty = { per_second: 1000, burst_count: 1000 };
  const settings = {
    server_name: "test.invalid",
    listeners: [{ path: socketPath, type: "http", resources: [{ names: ["client"] }] }],
    database: { name: "sqlite3", args: { database: ":memory:" } },
    signing_key: `ed25519 a_test ${"A".repeat(43)}`,
    macaroon_secret_key: "made-up",
    media_store_path: join(folder, "media"),
    pid_file: join(folder, "pid"),
    report_stats: false,
    federation_domain_whitelist: [],
    federation_sender_instances: [],
    trusted_key_servers: [],
    presence: { enabled: false },
    enable_registration: true,
    enable_registration_without_verification: true,
    bcrypt_rounds: 4,
    rc_registration: plenty,
    rc_room_creation: plenty,
    rc_message: { per_second: 2, burst_count: 3 },
  };
  fs.writeFileSync(join(folder, "settings.yaml"), JSON.stringify(settings));
  const child = spawn(program, ["-c", "settings.yaml"], { cwd: folder, env: { HOME: folder }, stdio: "ignore" });
  const ended = once(child, "exit");
  t.after(async () => {
    child.kill("SIGKILL");
    await ended;
    fs.rmSync(folder, { recursive: true, force: true });
  });

  const call = async (method, path, authorization, body) => {
    const headers = { "x-forwarded-for": "127.0.0.1", ...(authorization && { authorization }) };
    const [response] = await once(
      http.request({ socketPath, method, path, headers }).end(JSON.stringify(body)),
      "response",
    );
    return [response.statusCode, await jsonOf(response)];
  };
  await eventually(() => call("GET", "/_matrix/client/versions"));
  return call;
}

let last = 0;

async function register(call) {
  const base = "/_matrix/client/v3";
  const wish = { username: `user${++last}`, password: "made-up", auth: { type: "m.login.dummy" } };
  const [, { user_id: id, access_token: token }] = await call("POST", `${base}/register`, "", wish);
  async function ask(method, path, body) {
    const [status, answer] = await call(method, base + path, `Bearer ${token}`, body);
    if (status === 429) return sleep(answer.retry_after_ms).then(() => ask(method, path, body));
    assert.equal(status, 200, JSON.stringify(answer));
    return answer;
  }
  return { id, token, ask };
}

export async function matrix(t, call) {
  const [bot, me, stranger] = [await register(call), await register(call), await register(call)];
  const state = { limited: 0, earliest: 0, since: undefined, rewindTo: undefined };

  const { server, faults, url } = await serve(t, async (request, body) => {
    const target = new URL(request.url, "http://test.invalid");
    const isSend = request.method === "PUT";
    if (isSend) assert.ok(performance.now() >= state.earliest, "a post came too soon");
    if (target.pathname.endsWith("/sync")) {
      state.since = target.searchParams.get("since");
      if (state.rewindTo) target.searchParams.set("since", state.rewindTo);
      state.rewindTo = undefined;
    }
    const [status, answer] = await call(
      request.method,
      target.pathname + target.search,
      request.headers.authorization,
      body,
    );
    if (status === 429 && isSend) state.earliest = performance.now() + answer.retry_after_ms;
    state.limited += status === 429;
    if (target.pathname.endsWith("/sync")) await state.delay;
    return [status, answer];
  });

  const roomOf = async (user, more) =>
    (await user.ask("POST", "/createRoom", { preset: "public_chat", ...more })).room_id;
  const room = await roomOf(me);
  const send = (user, content, type = "m.room.message") =>
    user.ask("PUT", `/rooms/${room}/send/${type}/${++last}`, content);
  await stranger.ask("POST", `/rooms/${room}/join`, {});
  await send(me, { msgtype: "m.text", body: "Said before the bot was there" });

  return {
    kind: "matrix",
    me: me.id,
    stranger: stranger.id,
    room: 12_000,
    tokens: [bot.token],
    url,
    faults,
    state,
    bot,
    send: (...args) => send(me, ...args),
    inviteAsStranger: () => roomOf(stranger, { invite: [bot.id] }),
    notifications: async () => (await stranger.ask("GET", "/notifications?only=highlight")).notifications,
    subscribe: () => me.ask("POST", `/rooms/${room}/invite`, { user_id: bot.id }),
    drop: () => server.closeAllConnections(),
    pause: () => (state.earliest = 0),
    limitNext: () => {}, // It has a limit of its own.
    async say(body, from = me.id) {
      const { since } = state;
      await send(from === me.id ? me : stranger, { msgtype: "m.text", body });
      return since;
    },
    // The next sync starts from before that message.
    async deliver(since) {
      state.rewindTo = since;
      server.closeAllConnections();
      await eventually(() => !state.rewindTo);
    },
    async posts() {
      const { chunk } = await me.ask("GET", `/rooms/${room}/messages?dir=f&limit=1000`);
      const posts = new Map();
      for (const { event_id, content } of chunk.filter(
        ({ sender, type }) => sender === bot.id && type === "m.room.message",
      )) {
        assert.ok(!content.formatted_body);
        const id = content["m.relates_to"]?.event_id ?? event_id;
        posts.set(id, { id, text: (content["m.new_content"] ?? content).body, buttons: [] });
      }
      return [...posts.values()];
    },
  };
}
