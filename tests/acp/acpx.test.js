// The real acpx, a v1 client, drives `tenon acp`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";

import { fullTurn, here, sandbox } from "./sandbox.js";

const [major, minor] = process.versions.node.split(".").map(Number);
const skip = (major < 22 || (major === 22 && minor < 13)) && "acpx needs Node 22.13 or newer";

function acpx({ agent, cwd, env }, ...args) {
  const cli = join(here, "../node_modules/acpx/dist/cli.js");
  const command = agent.map((word) => JSON.stringify(word)).join(" ");
  const options = ["--agent", command, "--cwd", cwd, "--timeout", "60", "--ttl", "1"];
  const run = spawnSync(process.execPath, [cli, ...options, ...args], { env, encoding: "utf8" });
  return { status: run.status, output: run.stdout + run.stderr };
}

function succeeds(box, ...args) {
  const { status, output } = acpx(box, ...args);
  assert.equal(status, 0, output);
  return output;
}

describe("acpx", { skip }, () => {
  test("finishes a turn with approvals", async (t) => {
    const box = await sandbox(t, fullTurn);
    assert.match(succeeds(box, "--approve-all", "exec", "Update a.txt"), /Done\./);
    assert.equal(box.read("b.txt"), "new\n");
    box.checkFrames(1, ["session/request_permission", "agent_thought_chunk", "tool_call", "tool_call_update", "plan"]);
  });

  test("changes nothing when it denies them", async (t) => {
    const box = await sandbox(t, fullTurn);
    assert.match(acpx(box, "--deny-all", "exec", "Update a.txt").output, /Done\./);
    assert.equal(box.read("a.txt"), "old\n");
    assert.throws(() => box.read("b.txt"));
    box.checkFrames(1, ["session/request_permission"]);
  });

  test("comes back to a saved session after the daemon has stopped", async (t) => {
    const box = await sandbox(t, fullTurn);
    succeeds(box, "sessions", "new");
    succeeds(box, "set-mode", "bypass");
    box.stopDaemon();
    assert.match(succeeds(box, "--deny-all", "prompt", "Update a.txt"), /Done\./);
    succeeds(box, "sessions", "close");
    assert.equal(box.read("b.txt"), "new\n");
    box.checkFrames(1, ["session/set_mode", "session/resume"]);
  });
});
