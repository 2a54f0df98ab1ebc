// A home and a project for the real programs, with the scripted model and nothing from the tests' environment.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { Schema } from "./schema.js";

export const here = dirname(fileURLToPath(import.meta.url));
const build = process.env.TENON_BUILD ?? join(here, "../../build/release");
const tenon = join(build, "bin/tenon");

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
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tenon-")));
  const cwd = join(root, "project");
  const log = join(root, "frames.jsonl");
  fs.mkdirSync(cwd);
  fs.writeFileSync(join(cwd, "a.txt"), "old\n");
  fs.writeFileSync(join(root, "script.json"), JSON.stringify(script));

  const model = spawn(join(build, "tests/scripted-model"), [join(root, "script.json")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const [url] = await once(createInterface({ input: model.stdout }), "line");
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TENON_HOME: join(root, "home"),
    TENON_LOCAL_PORTS: "off",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "made-up-key",
  };
  const stopDaemon = () => execFileSync(tenon, ["daemon", "stop"], { env, stdio: "pipe" });

  t.after(async () => {
    stopDaemon();
    model.stdin.end();
    const [status] = await once(model, "close");
    fs.rmSync(root, { recursive: true });
    assert.equal(status, 0, "the model rejected a request");
  });

  return {
    cwd,
    env,
    stopDaemon,
    agent: [process.execPath, join(here, "tap.js"), log, tenon, "acp"],
    read: (name) => fs.readFileSync(join(cwd, name), "utf8"),

    // Every frame so far must be valid, and these methods and kinds of update must be among them.
    checkFrames(version, expected) {
      const notes = fs.readFileSync(log, "utf8").trim().split("\n").map(JSON.parse);
      const seen = new Schema(version).checkTraffic(notes);
      assert.deepEqual(expected.filter((name) => !seen.has(name)), [], "these never came");
    },
  };
}
