// What the platforms' stand-ins share. Each notes as a fault whatever its platform would refuse, or show other than it
// was meant.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";

// Returns a file with a new key and its certificate, for 127.0.0.1.
export function certify(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), "tenon-tls-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const wish = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout - -out -";
  fs.writeFileSync(join(folder, "both.pem"), execFileSync("openssl", wish.split(" "), { stdio: "pipe" }));
  return join(folder, "both.pem");
}

// `answer` returns [status, body, headers].
export async function serve(t, answer, certificate) {
  const faults = [];
  const pem = certificate && fs.readFileSync(certificate);
  const server = pem ? https.createServer({ key: pem, cert: pem }) : http.createServer();
  server.on("request", async (request, response) => {
    try {
      const text = await textOf(request);
      if (text) assert.match(request.headers["content-type"], /^application\/json/);
      const [status, body, headers] = await answer(request, text ? JSON.parse(text) : undefined);
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    } catch (error) {
      if (error.code !== "ECONNRESET") faults.push(error.stack);
      response.writeHead(400).end("{}");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { server, faults, url: `http${pem ? "s" : ""}://127.0.0.1:${server.address().port}` };
}

// The bot's posts, and a rate limit on them. They and the people's messages take their ids from one rising count.
export function board({ gap = 0, idOf = String } = {}) {
  const posts = [];
  let count = 0;
  const nextId = () => idOf(++count);
  let seconds = 0;
  let earliest = 0;
  let isPaced = true;
  const lastPosts = new Map();
  return {
    posts: async () => posts,
    nextId,
    numberOf: (id) => posts.findIndex((each) => each.id === id) + 1,
    liftLimits: () => (isPaced = false),
    limitNext: (time) => (seconds = time),

    // Returns the seconds to wait, if this post is over the limit.
    admit(chat) {
      if (!isPaced) return 0;
      const now = performance.now();
      assert.ok(now >= earliest && now >= (lastPosts.get(chat) ?? -Infinity) + gap * 1000, "a post came too soon");
      lastPosts.set(chat, now);
      const wait = seconds;
      seconds = 0;
      this.pause(wait);
      return wait;
    },
    pause: (time) => (earliest = performance.now() + time * 1000),

    put(post, id) {
      assert.ok(post.text.trim(), "a post is empty");
      if (id === undefined) {
        posts.push({ ...post, id: nextId() });
        return posts.at(-1).id;
      }
      const earlier = posts.find((each) => each.id === String(id));
      assert.notEqual(earlier.text, post.text, "an edit changes nothing");
      Object.assign(earlier, { text: post.text, buttons: post.buttons });
      return earlier.id;
    },
  };
}
