// A user of the real daemon, through `tenon acp`, and what the MCP tests share.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { repository, sandbox, tenon } from "../support/js/sandbox.js";

export const packages = join(repository, "tests/node_modules/@modelcontextprotocol");

// The suite's servers and the reference ones listen on all interfaces. So this runs the test's file again, in a
// network namespace that has only loopback.
export function confine() {
  if (process.env.TENON_CONFINED) return;
  const env = { ...process.env, TENON_CONFINED: "1", PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  const inside = (...command) =>
    spawnSync("unshare", ["-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-", ...command], {
      env,
      stdio: "inherit",
    });
  if (inside("true").status !== 0) {
    console.log("Skipped: no network namespace can be made here.");
    process.exit(77);
  }
  process.exit(inside(process.execPath, ...process.execArgv, ...process.argv.slice(1)).status ?? 1);
}

export function requiredScenarios(revision) {
  const text = fs.readFileSync(join(packages, `conformance/requirements/${revision}.yaml`), "utf8");
  return text.match(/^client:\n((?: {2}.*\n)+)/m)[1].match(/(?<=^ {2}- ).*/gm);
}

// Replies of the scripted model.
export const search = (query) => [{ calls: "tool_search", with: { query } }];
export const call = (name, args = {}) => [{ calls: "call_tool", with: { name, arguments: args } }];
export const done = [{ says: "Done." }];

// The settings of tests/mcp/program.js.
export const program = (...flags) => ({
  command: process.execPath,
  args: [join(repository, "tests/mcp/program.js"), ...flags],
});

export function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function filesHolding(box, text) {
  const files = fs.readdirSync(box.env.TENON_HOME, { recursive: true }).map((name) => join(box.env.TENON_HOME, name));
  return files.filter((file) => fs.statSync(file).isFile() && fs.readFileSync(file).includes(text));
}

// A sandbox with these servers in the user's settings. They may be a function of the sandbox.
export async function withServers(t, script, servers, settings = {}) {
  const box = await sandbox(t, script);
  box.configure = (mcpServers) => {
    fs.mkdirSync(box.env.TENON_HOME, { recursive: true });
    const all = { model: "anthropic/claude-sonnet-4-5", mode: "bypass", ...settings, mcpServers };
    fs.writeFileSync(join(box.env.TENON_HOME, "config.json"), JSON.stringify(all));
  };
  box.configure(typeof servers === "function" ? servers(box) : servers);
  // Unlike `run`, it leaves this process free to serve.
  box.tenon = async (args, { env = {}, cwd = box.cwd, onLine } = {}) => {
    const child = spawn(tenon, args, { cwd, env: { ...box.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
    const printed = { out: "", err: "" };
    createInterface({ input: child.stdout }).on("line", (line) => ((printed.out += `${line}\n`), onLine?.(line)));
    child.stderr.on("data", (text) => (printed.err += text));
    const [status] = await once(child, "close");
    return { ...printed, status };
  };
  box.user = (options) => new User(box, options).open(options);
  return box;
}

export const choose = (params, label) => ({
  outcome: { outcome: "selected", optionId: params.options.find(({ name }) => name.startsWith(label)).optionId },
});
export const textOf = (call) => call.content.map((item) => item.content?.text ?? "").join("\n");

class User {
  updates = [];
  questions = [];
  notifications = [];
  #waiting = new Map();
  #lastId = 0;

  // They visit each page that they are shown, take the defaults of a form, and otherwise say yes.
  onChoice = async (params) => {
    const offers = (label) => params.options.some(({ name }) => name.startsWith(label));
    if (offers("I will open")) await fetch(textOf(params.toolCall).split("\n").at(-1));
    return choose(params, ["I will open", "Send the defaults", ""].find(offers));
  };
  onInquiry = () => "yes";

  constructor(box, { env = {}, cwd = box.cwd, umask = "022" } = {}) {
    this.cwd = cwd;
    this.agent = spawn("sh", ["-c", `umask ${umask} && exec "$0" acp`, tenon], {
      env: { ...box.env, ...env },
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.agent.stdin.on("error", () => {});
    const ended = once(this.agent, "close");
    box.defer(() => (this.agent.stdin.end(), ended));
    createInterface({ input: this.agent.stdout }).on("line", (line) => this.#take(JSON.parse(line)));
  }

  async open({ mcpServers = [] } = {}) {
    const clientCapabilities = { elicitation: { form: {} }, session: { notices: {} } };
    this.greeting = await this.request("initialize", { protocolVersion: 1, clientCapabilities });
    ({ sessionId: this.sessionId } = await this.request("session/new", { cwd: this.cwd, mcpServers }));
    return this;
  }

  send(message) {
    this.agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  request(method, params) {
    this.send({ id: ++this.#lastId, method, params });
    return new Promise((resolve, reject) => this.#waiting.set(this.#lastId, { resolve, reject }));
  }

  // The turn's reply, and its calls, each with the `text` of its result.
  async prompt(text = "Go on") {
    const from = this.updates.length;
    const { stopReason } = await this.request("session/prompt", {
      sessionId: this.sessionId,
      prompt: [{ type: "text", text }],
    });
    const calls = new Map();
    let reply = "";
    for (const update of this.updates.slice(from)) {
      if (update.toolCallId) calls.set(update.toolCallId, { ...calls.get(update.toolCallId), ...update });
      if (update.sessionUpdate === "agent_message_chunk") reply += update.content.text;
    }
    return { stopReason, reply, calls: [...calls.values()].map((each) => ({ ...each, text: textOf(each) })) };
  }

  async texts() {
    return (await this.prompt()).calls.map(({ text }) => text);
  }

  async #take({ id, method, params, result, error }) {
    if (!method)
      return error ? this.#waiting.get(id).reject(new Error(error.message)) : this.#waiting.get(id).resolve(result);
    if (method === "session/update") return this.updates.push(params.update);
    if (id === undefined) return this.notifications.push(method);
    this.questions.push(params);
    if (method === "session/request_permission") return this.send({ id, result: await this.onChoice(params) });
    this.send({ id, result: { action: "accept", content: { answer: await this.onInquiry(params.message) } } });
  }
}
