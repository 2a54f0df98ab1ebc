// An editor that speaks ACP v1 to `tenon acp`. It draws nothing, so an action ends with its answer.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";

import { patience } from "../../support/js/eventually.js";
import { tenon } from "../../support/js/sandbox.js";

export async function acp({ cwd, env, defer }) {
  const agent = spawn(tenon, ["acp"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(agent, "close");
  defer(() => agent.kill() && ended);
  const frames = new EventEmitter();
  const next = async (name) => (await once(frames, name, { signal: AbortSignal.timeout(patience) }))[0];
  const send = (frame) => agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
  let [sessionId, typed, seen, question, turn] = [];
  createInterface({ input: agent.stdout }).on("line", (line) => {
    const frame = JSON.parse(line);
    seen += frame.params?.update?.content?.text ?? line;
    frames.emit(frame.method ?? "answer", frame);
  });

  async function call(method, params, shown = /^/) {
    seen = "";
    send({ id: method, method, params });
    const { result, error } = await next("answer");
    assert.ok(!error && shown.test(seen), error?.message ?? `${shown} is not in ${seen.slice(-600)}`);
    return result;
  }
  const prompt = (text, shown) => call("session/prompt", { sessionId, prompt: [{ type: "text", text }] }, shown);
  const fresh = async () => ({ sessionId } = await call("session/new", { cwd, mcpServers: [] }));
  await call("initialize", { protocolVersion: 1 });
  await fresh();
  return {
    fresh: () => call("session/close", { sessionId }).then(fresh),
    mode: (modeId) => call("session/set_mode", { sessionId, modeId }),
    type: async (text) => (typed = text),
    enter: (shown) => prompt(typed, shown),
    async enterUntilAsked() {
      turn = prompt(typed);
      question = await next("session/request_permission");
    },
    async allow(shown) {
      const [{ optionId }] = question.params.options;
      send({ id: question.id, result: { outcome: { outcome: "selected", optionId } } });
      await turn;
      assert.match(seen, shown);
    },
    review: (timed, shown) => timed(() => prompt("/diff", shown)),
    resume(timed, { id }, shown) {
      sessionId = id;
      return timed(() => call("session/load", { sessionId, cwd, mcpServers: [] }, shown));
    },
    list: (timed, shown) => timed(() => call("session/list", {}, shown)),
    search: (timed, query, shown) => timed(() => call("_tenon/search", { query }, shown)),
  };
}
