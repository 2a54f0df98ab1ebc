// tap.js LOG COMMAND...: runs an agent, and notes every line to and from it in LOG.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [log, command, ...args] = process.argv.slice(2);
const agent = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });

function relay(from, input, output) {
  return createInterface({ input }).on("line", (line) => {
    appendFileSync(log, JSON.stringify({ connection: process.pid, from, line }) + "\n");
    output.write(line + "\n");
  });
}

relay("client", process.stdin, agent.stdin).on("close", () => agent.stdin.end());
relay("agent", agent.stdout, process.stdout);
agent.on("close", (status) => process.exit(status ?? 1));
