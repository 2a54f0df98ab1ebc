// What the platforms' stand-ins share. Each notes as a fault whatever its platform would refuse, or show other than it
// was meant.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { text as textOf } from "node:stream/consumers";

// `answer` returns [status, body, headers].
export async function serve(t, answer) {
  const faults = [];
  const server = http.createServer(async (request, response) => {
    try {
      const text = await textOf(request);
      if (text) assert.match(request.headers["content-type"], /^application\/json/);
      const [status, body, headers] = await answer(request, text ? JSON.parse(text) : undefined, response);
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    } catch (error) {
      if (error.code !== "ECONNRESET") faults.push(error.stack);
      response.writeHead(400).end("{}");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { server, faults, url: `http://127.0.0.1:${server.address().port}` };
}

// The bot's posts, and a rate limit on them.
export function board({ gap = 0 } = {}) {
  const posts = [];
  let seconds = 0;
  let earliest = 0;
  const lastPosts = new Map();
  return {
    posts: async () => posts,
    limitNext: (time) => (seconds = time),

    // Returns the seconds to wait, if this post is over the limit.
    admit(chat) {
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
      if (id === undefined) return String(posts.push({ ...post, id: String(posts.length + 1) }));
      const earlier = posts[Number(id) - 1];
      assert.notEqual(earlier.text, post.text, "an edit changes nothing");
      Object.assign(earlier, { text: post.text, buttons: post.buttons });
      return earlier.id;
    },
  };
}
