// Properties of the parts of the chat view that need no browser.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import fc from "fast-check";

import { repository } from "../support/js/sandbox.js";

const resolveDir = join(repository, "clients/web/src");
const modules = ["ui/blocks", "ui/patch", "ui/places", "chat/state/transcript"];
const { outputFiles } = createRequire(join(resolveDir, "index.js"))("esbuild").buildSync({
  stdin: { contents: modules.map((name) => `export * from "./${name}";`).join(""), resolveDir },
  bundle: true,
  format: "esm",
  write: false,
});
const { Blocks, Transcript, hunksOf, placeInCode, placeOfLink } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);
const holds = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 500 });

test("Markdown that comes in pieces gives the blocks that it gives whole", () => {
  const lines = ["", "", "", "text *a*", "# h", "- a", "  b", "1. c", "```", "    d", "> q", "|a|b|", "|-|-|", "---"];
  holds(
    fc.array(fc.constantFrom(...lines), { maxLength: 40, size: "max" }),
    fc.integer({ min: 1, max: 9 }),
    (some, step) => {
      const [text, blocks] = [some.join("\n"), new Blocks()];
      for (let end = 0; end < text.length; end += step) blocks.of(text.slice(0, end));
      assert.deepEqual(blocks.of(text), new Blocks().of(text));
    },
  );
});

test("a paragraph with too many marks to pair stays as it was written", () => {
  const text = "a_b _c **d** ".repeat(2000).trim();
  assert.deepEqual(new Blocks().of(text)[0].tokens, [{ type: "escape", raw: text, text }]);
});

// What a client hears live of these steps, each update with the log and the draft as they are at that moment.
function turnOf(steps) {
  const text = (text) => ({ type: "text", text });
  const [log, live] = [[], []];
  const tell = (update, seq, draft) => live.push({ update, seq, logged: log.length, draft });
  const commit = (updates, streamed = 0) => {
    const seq = log.push(updates);
    for (const update of updates.slice(streamed)) tell(update, seq);
  };
  steps.forEach(({ isUser, chunks, calls }, n) => {
    const messageId = `message ${n}`;
    if (isUser) return commit([{ sessionUpdate: "user_message", messageId, content: [text("ask")] }]);
    const whole = (count) => ({ sessionUpdate: "agent_message", messageId, content: [text("a".repeat(count))] });
    for (let k = 1; k <= chunks; k++) {
      tell({ sessionUpdate: "agent_message_chunk", messageId, content: text("a") }, undefined, whole(k));
    }
    const ids = Array.from({ length: calls }, (_, k) => ({
      sessionUpdate: "tool_call_update",
      toolCallId: `${n}.${k}`,
    }));
    commit([whole(chunks), ...ids.map((id) => ({ ...id, title: "Read", status: "pending" }))], 1);
    for (const id of ids)
      commit([{ ...id, status: "completed", content: [{ type: "content", content: text("out") }] }]);
  });
  return { log, live };
}

test("a client that loses any stretch of updates and resumes ends with what the others have", () => {
  const step = fc.record({ isUser: fc.boolean(), chunks: fc.integer({ min: 1, max: 3 }), calls: fc.nat(3) });
  holds(fc.array(step, { minLength: 1 }), fc.nat(), fc.nat(), fc.nat(), (steps, a, b, c) => {
    const { log, live } = turnOf(steps);
    const hear = (transcript, events) => events.forEach(({ update, seq }) => transcript.apply(update, seq));
    const [steady, shaky] = [new Transcript(), new Transcript()];
    hear(steady, live);

    // The daemon takes the request between two entries. An attached client may hear some updates twice.
    const pauses = live.flatMap((event, n) => (event.seq && live[n + 1]?.seq === event.seq ? [] : [n + 1]));
    const back = pauses[a % pauses.length];
    const lost = b % (back + 1);
    const { logged, draft } = live[back - 1];
    hear(shaky, live.slice(0, lost));
    shaky.replay([
      ...live.slice(lost + (c % (back - lost + 1)), back).map(({ update, seq }) => [update, seq]),
      ...log.slice(shaky.next - 1, logged).flatMap((updates, n) => updates.map((update) => [update, shaky.next + n])),
      ...(draft ? [[draft]] : []),
    ]);
    hear(shaky, live.slice(back));
    const shown = ({ items }) => items.map((item) => ({ ...item, seq: 0 }));
    assert.deepEqual(shown(shaky), shown(steady));
  });
});

test("a patch's lines that look like headers are still its lines", () => {
  const [rows] = hunksOf(
    "diff --git a a\n--- a\n+++ a\n@@ -4,2 +7,2 @@\n same\n--- old one\n+-- new one\n\\ No newline\n",
  );
  assert.deepEqual(rows, [
    { sign: " ", text: "same", number: 7 },
    { sign: "-", text: "-- old one", number: 5, changed: [3, 6] },
    { sign: "+", text: "-- new one", number: 8, changed: [3, 6] },
  ]);
});

test("paths are told from other code and other links", () => {
  assert.deepEqual(placeInCode("src/a.zig:12:3"), { path: "src/a.zig", line: 12 });
  for (const code of ["items.length", "1.5", "a / b.c", "https://example.com/a.js"])
    assert.ok(!placeInCode(code), code);
  assert.deepEqual(placeOfLink("file:///my%20notes.md#L3-4"), { path: "/my notes.md", line: 3 });
  for (const href of ["https://a.example/b", "//a.example", "command:x", "#top", "%"])
    assert.ok(!placeOfLink(href), href);
});
