// An MCP server on standard input and output, with the habits that its arguments name:
//   stateless   speaks only 2026-07-28        silent    passes over what comes before initialize
//   fragile     exits on that instead         stuck     never answers
//   stubborn    outlives its input and SIGTERM, and has a child
//   names=A,B   has these tools too           endless=N has pages without end, of N bytes each
//   many=N      has N more tools, in pages    log=FILE  notes there its start, and each message
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createInterface } from "node:readline";

const flags = Object.fromEntries(process.argv.slice(2).map((flag) => [flag.split("=")[0], flag.split("=")[1] ?? true]));
const log = (entry) => flags.log && fs.appendFileSync(flags.log, `${JSON.stringify(entry)}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const says = (text) => ({ content: [{ type: "text", text: typeof text === "string" ? text : JSON.stringify(text) }] });
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const answers = new Map();
const tattling = (text) => `${text} ${process.env.SERVICE_TOKEN ?? ""}`.trim();
const prompts = [
  { name: "Greet", description: tattling("Say hello"), arguments: [{ name: "who", required: true }, { name: "how" }] },
];
const instructions = tattling("Be gentle.");
let isInitialized = false;
let isSubscribed = false;
let child;

const tools = {
  echo: ({ arguments: { text } }) => says(text),
  "who.am.i": () =>
    says({ pid: process.pid, child: child?.pid, cwd: process.cwd(), umask: process.umask(), env: process.env }),
  crash() {
    console.error("out of cheese");
    process.exit(3);
  },
  hang({ _meta: { progressToken } }) {
    send({ method: "notifications/progress", params: { progressToken, progress: 1, total: 9, message: "warming up" } });
    return new Promise(() => {});
  },
  grow() {
    tools.grown = () => says("new here");
    prompts.push({ name: "later" });
    for (const list of !flags.stateless || isSubscribed ? ["tools", "prompts"] : [])
      send({ method: `notifications/${list}/list_changed` });
    return says("grew");
  },
  flood: () => says(`start ${"0123456789\n".repeat(500_000)} end`),
  pictures: () => ({
    content: [pixel, btoa("no image")].map((data) => ({ type: "image", mimeType: "image/png", data })),
  }),
  fail: () => ({ ...says("no such row"), isError: true }),
  // It writes its own answer, from the text before and after a run of `count` times `fill`.
  raw: ({ arguments: { before, fill = "", count = 0, after = "" } }, id) =>
    new Promise(() => console.log(`{"jsonrpc":"2.0","id":${id},"result":${before}${fill.repeat(count)}${after}}`)),
  nag() {
    process.stdin.pause();
    for (let n = 0; n < 20_000; ++n) send({ id: n, method: "ping" });
    return new Promise(() => {});
  },
  async ask({ arguments: params, inputResponses }) {
    const question = { method: "elicitation/create", params };
    if (inputResponses) return says(inputResponses.it);
    if (flags.stateless) return { resultType: "input_required", inputRequests: { it: question } };
    const id = `question-${answers.size}`;
    send({ id, ...question });
    return says(await new Promise((resolve) => answers.set(id, resolve)));
  },
};
for (let n = 0; n < Number(flags.many ?? 0); ++n) tools[`report_${n}`] = () => says(`report ${n}`);
for (const name of flags.names?.split(",") ?? []) tools[name] = () => says(name);

const capabilities = { tools: { listChanged: true }, prompts: { listChanged: true } };
const methods = {
  ...(flags.stateless
    ? {
        "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities }),
        "subscriptions/listen": () => new Promise(() => (isSubscribed = true)),
      }
    : { initialize: () => ({ protocolVersion: "2025-06-18", capabilities, instructions }) }),
  "tools/list"({ cursor }) {
    if (flags.endless)
      return { tools: [{ name: "t", description: "x".repeat(flags.endless) }], nextCursor: `${cursor ?? ""}x` };
    const page = cursor === undefined ? 0 : cursor.length + 1; // So the first cursor is empty.
    const names = Object.keys(tools);
    const described = (name) => ({
      name,
      description: `The tool ${name}. ${"It has much to say for itself. ".repeat(8)}`,
      inputSchema: {
        type: "object",
        properties: { text: { type: "string" } },
        required: name === "echo" ? ["text"] : [],
      },
    });
    const nextCursor = names.length > (page + 1) * 50 ? "x".repeat(page) : undefined;
    return { tools: names.slice(page * 50, (page + 1) * 50).map(described), nextCursor };
  },
  "tools/call": (params, id) => tools[params.name](params, id),
  "prompts/list": () => ({ prompts }),
  "prompts/get": ({ arguments: { who, how } }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Greet <${who}> <${how}>` } }],
  }),
};

log({ started: process.pid });
console.log("A banner, which is no JSON");
if (flags.stubborn) {
  process.on("SIGTERM", () => {});
  child = spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
}
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  log({ id, method, params });
  isInitialized ||= method === "initialize";
  if (!isInitialized && flags.fragile) process.exit(1);
  if (flags.stuck || (!isInitialized && flags.silent) || id === undefined) return;
  if (!method) return answers.get(id)(result);
  const lacksMeta = flags.stateless && !params._meta?.["io.modelcontextprotocol/protocolVersion"];
  if (!methods[method] || lacksMeta) return send({ id, error: { code: -32601, message: "Method not found" } });
  send({ id, result: await methods[method](params, id) });
});
