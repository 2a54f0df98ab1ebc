// The system's Chromium, and `tenon web` for it to show.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { delimiter, join } from "node:path";

import { firstLine, tenon } from "./sandbox.js";

const patience = 30_000;

// Where there is none, the process says so and ends as skipped. Close the browser when done.
export async function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find((path) => fs.existsSync(path));
  if (!executablePath || parseInt(process.versions.node) < 20) {
    console.log("Skipped: this needs Chromium, and Node 20 or newer to drive it.");
    process.exit(77);
  }
  const { chromium } = await import("playwright-core");
  // No name resolves, so nothing can leave this machine.
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
  return chromium.launch({ executablePath, args });
}

// Returns the address, which works until the sandbox ends.
export function serveWeb(box) {
  const options = { cwd: box.cwd, env: box.env, stdio: ["ignore", "pipe", "inherit"] };
  const web = spawn(tenon, ["web", "--no-open", "--port=0"], options);
  const ended = once(web, "exit");
  box.defer(() => web.kill() && ended);
  return firstLine(web);
}

// The options are Playwright's for a context. An uncaught error in the page fails the test.
export async function newPage(browser, box, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 800 }, ...options });
  context.setDefaultTimeout(patience);
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error().stack));
  box.defer(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context.newPage();
}
