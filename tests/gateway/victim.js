// A gateway whose daemon is killed at random system calls, by the library in tests/support/tripwire.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { constants } from "node:os";
import { join } from "node:path";
import { json as jsonOf } from "node:stream/consumers";

import { eventually, patience } from "../support/js/eventually.js";
import { build } from "../support/js/sandbox.js";
import { withGateway } from "./harness.js";

const never = 2 ** 40;

// For "task-N" it has a command add that to the file `log`, and then says "Did task-N". Kills would upset a script.
async function taskModel(t) {
  const finished = new Set();
  const server = http.createServer(async (request, response) => {
    const { messages } = await jsonOf(request).catch(() => ({}));
    if (!messages) return response.writeHead(404).end();
    const task = /.*(task-\d+)/.exec(JSON.stringify(messages.filter(({ role }) => role === "user")))[1];
    const command = JSON.stringify({ command: `echo ${task} >>log` });
    const call = { index: 0, id: `call-${task}`, function: { name: "bash", arguments: command } };
    const hasRun = messages.some(({ tool_call_id }) => tool_call_id === call.id);
    if (hasRun) finished.add(task);
    const delta = hasRun ? { content: `Did ${task}` } : { tool_calls: [call] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: "stop" }] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { finished, url: `http://127.0.0.1:${server.address().port}` };
}

// Runs a program, and waits for all that it leaves behind. It ends with the number of the signal that ended the program.
const reaper = `import contextlib, ctypes, os, signal, subprocess, sys
ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
program = subprocess.Popen(sys.argv[1:])
signal.signal(signal.SIGTERM, lambda *_: program.terminate())
status = program.wait()
signal.alarm(${Math.ceil(patience / 2000)})
with contextlib.suppress(ChildProcessError):
    while True: os.wait()
sys.exit(max(-status, 0))`;

// Keeps a wired daemon running, as a service manager would. No client may be run meanwhile: it could start another.
function supervise(box) {
  const [wire, library] = [join(box.root, "wire"), join(box.root, "tripwire.so")];
  fs.symlinkSync(join(build, "tests/libtripwire.so"), library);
  fs.writeFileSync(wire, Buffer.alloc(16));
  const ASAN_OPTIONS = `${box.env.ASAN_OPTIONS}:verify_asan_link_order=0`;
  const env = { ...box.env, ASAN_OPTIONS, TRIPWIRE: wire };
  const command = ["env", `LD_PRELOAD=${library}`, join(build, "bin/tenond"), "--service"];
  const daemon = {
    kills: 0,
    arm: (steps) => fs.writeFileSync(wire, new BigInt64Array([BigInt(steps)]), { flag: "r+" }),
    stepsLeft: () => Number(fs.readFileSync(wire).readBigInt64LE()),
  };
  let child, isStopping;
  const start = () => {
    child = spawn("python3", ["-c", reaper, ...command], { env, stdio: "ignore" });
    child.once("exit", (status, signal) => {
      assert.notEqual(signal, "SIGALRM", "the daemon left a process behind");
      if (status !== constants.signals.SIGKILL || isStopping) return;
      ++daemon.kills;
      start();
    });
  };
  daemon.stop = async () => {
    daemon.arm(never);
    isStopping = true;
    if (child.kill()) await once(child, "exit");
  };
  box.defer(daemon.stop);
  start();
  return daemon;
}

// Adds a channel that may run commands, at an address that outlasts the daemon.
export async function addForGood(box, kind, options = [], tokens = []) {
  const made = await box.add(kind, [...options, "--mode", "bypass"], tokens);
  const { address } = await box.channel(kind);
  if (address) await box.ok(["config", "set", "gateway.port", new URL(address).port]);
  return { made, address };
}

// `setUp` adds a channel, and returns what has one task done there. That gets the task, and `wasKilled`.
// No command may run twice. Each task must be in the sessions' logs just once, unless its prompt `mayRepeat`.
export async function killRepeatedly(t, setUp, { mayRepeat = false } = {}) {
  const model = await taskModel(t);
  const providers = { tasks: { format: "openai-chat", url: model.url } };
  const box = await withGateway(t, [], { settings: { providers }, storesKey: false });
  await box.ok(["config", "set", "model", "tasks/model"]);
  box.write("log", "");
  const run = await setUp(box, model.finished);
  await box.ok(["daemon", "stop"]);

  const daemon = supervise(box);
  const wanted = process.env.TENON_FULL ? 60 : 3;
  const chance = (n) => createHash("sha256").update(`${process.env.TENON_SEED ?? 1} ${n}`).digest().readUInt32LE();
  const tasks = [];
  let [steps, inside] = [0, 0];
  const round = async (step) => {
    const [task, before] = [`task-${tasks.length}`, daemon.kills];
    tasks.push(task);
    daemon.arm(step);
    await run(task, () => daemon.kills > before);
    const left = daemon.stepsLeft();
    daemon.arm(never);
    if (left > 0) steps = step - left;
    if (daemon.kills > before) ++inside;
    if (left <= 0) await eventually(() => daemon.kills > before);
  };
  for (let n = 0; n < 2; ++n) await round(never); // The first has the daemon's start among its steps.
  while (inside < wanted) {
    assert.ok(tasks.length < 20 * wanted, "too few kills land inside");
    await round(1 + (chance(tasks.length) % Math.ceil(steps * 1.2)));
  }
  await round(never);
  assert.ok(model.finished.has(tasks.at(-1)), "it does not go on");
  await daemon.stop();

  const ran = box.read("log").split("\n").slice(0, -1);
  assert.deepEqual(ran, [...new Set(ran)], "a command ran twice");
  for (const task of model.finished) assert.ok(ran.includes(task));
  if (!mayRepeat) {
    const sessions = await box.json("sessions");
    const logs = await Promise.all(sessions.map(({ session_id }) => box.ok(["export", session_id])));
    assert.deepEqual(logs.join("\n").match(/(?<=(?<!# )Do )task-\d+/g).sort(), tasks.sort());
  }
  t.diagnostic(`${daemon.kills} kills among ${steps} steps: ${inside} inside`);
}
