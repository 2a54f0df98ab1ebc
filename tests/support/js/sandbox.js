// A home and a project for the real programs, with the scripted model and nothing from the tests' environment.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { eventually } from "./eventually.js";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const build = process.env.TENON_BUILD ?? join(repository, "build/release");
export const tenon = join(build, "bin/tenon");

export async function firstLine(child) {
  for await (const line of createInterface({ input: child.stdout })) return line;
  throw new Error(`${child.spawnfile} ended without a word`);
}

// `t` needs only `after`. The script's format is in tests/support/model/main.cpp.
export async function sandbox(t, script, files = { "a.txt": "old\n" }) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tenon-")));
  const cwd = join(root, "project");
  const write = (name, text) => {
    fs.mkdirSync(dirname(join(cwd, name)), { recursive: true });
    fs.writeFileSync(join(cwd, name), text);
  };
  fs.mkdirSync(cwd);
  for (const [name, text] of Object.entries(files)) write(name, text);
  fs.writeFileSync(join(root, "script.json"), JSON.stringify(script));

  const model = spawn(join(build, "tests/scripted-model"), [join(root, "script.json"), "--requests"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const printed = createInterface({ input: model.stdout });
  const lines = [];
  printed.on("line", (line) => lines.push(line));
  const lineOfModel = async (n) => {
    while (lines.length <= n) await once(printed, "line", { signal: AbortSignal.timeout(60_000) });
    return lines[n];
  };
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TENON_HOME: join(root, "home"),
    TENON_LOCAL_PORTS: "off",
    TENON_LSP: "off",
    ANTHROPIC_BASE_URL: await lineOfModel(0),
    ANTHROPIC_API_KEY: "made-up-key",
    ...Object.fromEntries(["ASAN", "UBSAN", "TSAN"].map((name) => [`${name}_OPTIONS`, `log_path=${root}/sanitizer`])),
  };
  const run = (...args) => execFileSync(tenon, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
  const stopDaemon = () => run("daemon", "stop");
  const cleanUps = [];

  t.after(async () => {
    try {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    } finally {
      stopDaemon();
      model.stdin.end();
    }
    const [status] = await once(model, "close");
    // A client that was just closed may have left a daemon starting.
    const reports = [];
    const log = join(env.TENON_HOME, "logs/tenond.log"); // The daemon's go there.
    await eventually(() => {
      execFileSync(tenon, ["daemon", "stop"], { env, stdio: "pipe" });
      const names = fs.readdirSync(root).filter((name) => name.startsWith("sanitizer."));
      const files = [...names.map((name) => join(root, name)), log].filter((file) => fs.existsSync(file));
      reports.push(...files.map((file) => fs.readFileSync(file, "utf8")).filter((text) => text.includes("Sanitizer")));
      fs.rmSync(root, { recursive: true, force: true });
    });
    assert.equal(reports.join("\n"), "", "a sanitizer found a fault");
    assert.equal(status, 0, "the model rejected a request");
  });

  return {
    root,
    cwd,
    env,
    run,
    stopDaemon,
    write,
    read: (name) => fs.readFileSync(join(cwd, name), "utf8"),
    // Lets a reply go past its next "holds".
    release: () => model.stdin.write("\n"),
    // The body of the model's nth request, from 1, as JSON text. It waits for it.
    request: lineOfModel,
    // For whatever would start the daemon again: these run before it is stopped, the last one first.
    defer: (cleanUp) => cleanUps.push(cleanUp),
  };
}
