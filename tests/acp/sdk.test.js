// The ACP SDK's own clients drive `tenon acp`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { Readable, Writable } from "node:stream";
import { describe, test } from "node:test";

import * as v1 from "@agentclientprotocol/sdk";
import * as v2 from "@agentclientprotocol/sdk/experimental/v2";

import { fullTurn, sandbox } from "./sandbox.js";
import { Schema } from "./schema.js";

// A user who allows everything, on one connection.
class User extends EventEmitter {
  updates = [];
  asked = 0;

  static async connect(version, box, act) {
    const acp = version === 1 ? v1 : v2;
    const user = Object.assign(new User(), { version, cwd: box.cwd });
    const agent = spawn(box.agent[0], box.agent.slice(1), { env: box.env, stdio: ["pipe", "pipe", "inherit"] });
    const ended = once(agent, "close");
    try {
      return await acp
        .client({ name: "tenon-tests" })
        .onNotification("session/update", ({ params }) => user.see(params.update))
        .onRequest("session/request_permission", (request) => user.approve(request))
        .onRequest("elicitation/create", () => ({ action: "accept", content: { answer: "new" } }))
        .connectWith(acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)), async (context) => {
          user.context = context;
          await user.initialize();
          return act(user);
        });
    } finally {
      agent.stdin.end();
      agent.stdout.resume();
      await ended;
    }
  }

  initialize() {
    const info = { name: "tenon-tests", version: "1" };
    const capabilities = { elicitation: { form: {} } };
    const params = this.version === 1 ? { clientInfo: info, clientCapabilities: capabilities } : { info, capabilities };
    return this.context.request("initialize", { protocolVersion: this.version, ...params });
  }

  see(update) {
    this.updates.push(update);
    this.emit(update.stopReason ? "turn end" : update.sessionUpdate, update);
  }

  approve({ params }) {
    this.asked += 1;
    const { optionId } = params.options.find((option) => option.kind === "allow_once");
    return { outcome: { outcome: "selected", optionId } };
  }

  async open() {
    ({ sessionId: this.sessionId } = await this.context.request("session/new", { cwd: this.cwd, mcpServers: [] }));
  }

  async replay(sessionId) {
    this.sessionId = sessionId;
    if (this.version === 1) await this.call("session/load", { cwd: this.cwd, mcpServers: [] });
    else await this.call("session/resume", { cwd: this.cwd, replayFrom: { type: "start" } });
  }

  call(method, params = {}) {
    return this.context.request(method, { sessionId: this.sessionId, ...params });
  }

  cancel() {
    return this.context.notify("session/cancel", { sessionId: this.sessionId });
  }

  // Gives the stop reason.
  async turn(text) {
    const ended = once(this, "turn end");
    const result = await this.call("session/prompt", { prompt: [{ type: "text", text }] });
    return (this.version === 1 ? result : (await ended)[0]).stopReason;
  }

  async sessionIds() {
    return (await this.context.request("session/list", {})).sessions.map((session) => session.sessionId);
  }

  said() {
    const messages = this.updates.filter((update) => update.sessionUpdate.startsWith("agent_message"));
    return messages.flatMap((update) => update.content).map((block) => block.text).join("");
  }
}

for (const version of [1, 2]) {
  describe(`the SDK's v${version} client`, () => {
    test("finishes a turn with approvals, and sees it again after a restart", async (t) => {
      const box = await sandbox(t, fullTurn);
      const sessionId = await User.connect(version, box, async (user) => {
        await user.open();
        assert.equal(await user.turn("Update a.txt"), "end_turn");
        assert.equal(user.asked, 2);
        assert.equal(user.said(), "Reading.Done.");
        assert.match(JSON.stringify(user.updates), /answered: new/);
        return user.sessionId;
      });
      assert.equal(box.read("b.txt"), "new\n");

      box.stopDaemon();
      await User.connect(version, box, async (user) => {
        assert.deepEqual(await user.sessionIds(), [sessionId]);
        await user.replay(sessionId);
        await user.call("session/close");
        assert.equal(user.said(), "Reading.Done.");
        await user.call("session/delete");
        assert.deepEqual(await user.sessionIds(), []);
      });
      const own = version === 1 ? ["plan", "user_message_chunk"] : ["plan_update", "user_message", "replay_complete"];
      box.checkFrames(version, ["agent_thought_chunk", "elicitation/create", "usage_update", ...own]);
    });

    test("sets options", async (t) => {
      const box = await sandbox(t, fullTurn);
      await User.connect(version, box, async (user) => {
        await user.open();
        const set = (configId, value) =>
          user.call("session/set_config_option", { configId, value, ...(version === 2 && { type: "id" }) });
        await set("mode", "bypass");
        const { configOptions } = await set("model", "anthropic/another");
        for (const value of ["bypass", "anthropic/another"]) {
          const option = configOptions.find((option) => option.currentValue === value);
          assert.ok(option.options.some((choice) => choice.value === value), `${value} is not among the choices`);
        }
        await assert.rejects(set("mode", "reckless"), { code: -32602 });
        assert.equal(await user.turn("Update a.txt"), "end_turn");
        assert.equal(user.asked, 0);
      });
      box.checkFrames(version, ["session/set_config_option"]);
    });

    test("cancels a reply, a command and an approval, and sees a turn fail", async (t) => {
      const command = [{ calls: "bash", with: { command: "echo started; touch made; sleep 300" } }];
      const drop = [{ says: "Half" }, { drops: true }];
      const box = await sandbox(t, [drop, [{ thinks: "Hm." }, { holds: true }], command, command, [{ fails: 400 }]]);
      await User.connect(version, box, async (user) => {
        await user.open();
        user.on("agent_thought_chunk", (update) => update.content.text === "Hm." && user.cancel());
        assert.equal(await user.turn("Think"), "cancelled");

        const output = version === 1 ? "tool_call_update" : "tool_call_content_chunk";
        user.on(output, (update) => update.content && !update.status && user.cancel());
        assert.equal(await user.turn("Run"), "cancelled");

        user.approve = async ({ signal }) => {
          await Promise.all([once(signal, "abort"), user.cancel()]);
          return { outcome: { outcome: "cancelled" } };
        };
        assert.equal(await user.turn("Run again"), "cancelled");

        if (version === 1) await assert.rejects(user.turn("Fail"), /scripted/);
        else assert.equal(await user.turn("Fail"), "error");
      });
      box.checkFrames(version, ["session/cancel", "$/cancel_request", ...(version === 2 ? ["notice"] : [])]);
    });
  });
}

test("the check lets nothing through by a catch-all", () => {
  const schema = new Schema(2);
  const check = (update) => schema.checkMessage("session/update", "Notification", { sessionId: "s", update });
  check({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "failed" });
  assert.throws(() => check({ sessionUpdate: "tool_call", toolCallId: "c" }));
  assert.throws(() => check({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "broken" }));
  assert.throws(() => check({ sessionUpdate: "state_update", state: "idle", stopReason: "tired" }));
  assert.throws(() => check({ sessionUpdate: "agent_message_chunk", messageId: "m", content: { type: "txt" } }));
});
