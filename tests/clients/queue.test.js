// A prompt that has to wait is told of once: by the queue to tenon's own clients, and by a notice to others.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { sandbox, tenon } from "../support/js/sandbox.js";

const script = [[{ holds: true }, { says: "One." }], [{ says: "Two." }]];

// Starts a turn that is held, and then `tenon ARGS`.
async function behindATurn(t, ...args) {
  const box = await sandbox(t, script);
  const sessionId = box.run("run", "--background", "First").trim();
  await box.request(1);
  const child = spawn(tenon, args, { cwd: box.cwd, env: box.env });
  box.defer(() => child.kill());
  const printed = { stdout: "", stderr: "" };
  for (const name of Object.keys(printed)) child[name].on("data", (text) => (printed[name] += text));
  return { box, sessionId, child, printed };
}

test("tenon run shows that its prompt is queued", async (t) => {
  const { box, child, printed } = await behindATurn(t, "run", "--continue", "Second");
  await eventually(() => assert.match(printed.stderr, /Queued/));
  box.release();
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.deepEqual(printed, { stdout: "Two.\n", stderr: "Queued: Second\n" });
});

test("a plain ACP client gets a notice", async (t) => {
  const { box, sessionId, child, printed } = await behindATurn(t, "acp");
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", { protocolVersion: 1 });
  send(2, "session/prompt", { sessionId, prompt: [{ type: "text", text: "Second" }] });
  await eventually(() => assert.match(printed.stdout, /This prompt waits/));
  box.release();
  await eventually(() => assert.match(printed.stdout, /end_turn/));
});
