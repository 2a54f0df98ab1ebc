// A sandbox whose agent is `tenon acp`, with every frame recorded.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { sandbox as plainSandbox, tenon } from "../support/js/sandbox.js";
import { Schema } from "./schema.js";

export const here = dirname(fileURLToPath(import.meta.url));

// One turn that uses every kind of tool. It changes a.txt, with two approvals.
export const fullTurn = [
  [{ thinks: "Plan, then look." }, { calls: "todo", with: { todos: [{ content: "Edit", status: "in_progress" }] } }],
  [{ says: "Reading." }, { calls: "read", with: { path: "a.txt" } }, { calls: "grep", with: { pattern: "old" } }],
  [{ calls: "ask", with: { question: "Which word?", choices: ["new", "fresh"] } }],
  [{ calls: "edit", with: { path: "a.txt", old_string: "old", new_string: "new" } }],
  [{ calls: "bash", with: { command: "cp a.txt b.txt && echo copied" } }],
  [{ says: "Done." }],
];

export async function sandbox(t, script) {
  const box = await plainSandbox(t, script);
  const log = join(box.root, "frames.jsonl");
  return {
    ...box,
    agent: [process.execPath, join(here, "tap.js"), log, tenon, "acp"],

    // Every frame so far must be valid, and these methods and kinds of update must be among them.
    checkFrames(version, expected) {
      const notes = fs.readFileSync(log, "utf8").trim().split("\n").map(JSON.parse);
      const seen = new Schema(version).checkTraffic(notes);
      assert.deepEqual(expected.filter((name) => !seen.has(name)), [], "these never came");
    },
  };
}
