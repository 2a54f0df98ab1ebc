// Real VS Code (code-server) with the packaged extension, shown in Chromium. Start it once for a suite:
//
//   const code = await startVsCode();       after(() => code.close());
//   const window = await code.open(box);    // A window on a sandbox's project. One at a time.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

import { launchChromium } from "../support/js/browser.js";
import { eventually, patience } from "../support/js/eventually.js";
import { repository, tenon } from "../support/js/sandbox.js";
import { Window } from "./window.js";

const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tenon/code-server");
const codeServer = join(prefix, "bin/code-server");
const vsix = join(repository, "build/tenon.vsix");

const quiet = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.enabled": false,
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "update.mode": "none",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

function write(path, text, options) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, options);
}

// The server outlasts a sandbox, so the tenon on its PATH is a script that has the sandbox's environment.
function launcher(box) {
  const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  const variables = Object.entries(box.env).map(([name, value]) => quoted(`${name}=${value}`));
  const note = `echo $$ >>${quoted(join(box.root, "started"))}`;
  return `#!/bin/sh\n${note}\nexec env -i TERM="$TERM" ${variables.join(" ")} ${quoted(tenon)} "$@"\n`;
}

// The process ids of every tenon that the extension has started in this sandbox.
export function startedIn(box) {
  const list = join(box.root, "started");
  return fs.existsSync(list) ? fs.readFileSync(list, "utf8").trim().split("\n") : [];
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    createInterface({ input: server.stdout }).on("line", (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    server.on("exit", () => reject(new Error("code-server ended before it listened")));
  });
}

// Where code-server cannot be had, the process says so and ends as skipped.
// `extensions` are folders of further, unpackaged extensions.
export async function startVsCode({ extensions = [] } = {}) {
  if (!fs.existsSync(codeServer)) {
    console.log("Skipped: code-server is not installed. scripts/test gets it from conda-forge if there is micromamba.");
    process.exit(77);
  }
  if (!fs.existsSync(vsix)) throw new Error("There is no package to test. Run scripts/vsix.");
  const browser = await launchChromium();
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tenon-code-")));
  const program = join(root, "bin/tenon");
  const env = {
    PATH: `${prefix}/bin:${dirname(program)}:/usr/bin:/bin`, // code-server needs the Node that came with it.
    HOME: root,
    SHELL: "/bin/sh",
    TENON_LOCAL_PORTS: "off",
    TENON_LSP: "off",
    PASSWORD: randomUUID(),
    EXTENSIONS_GALLERY: "{}",
  };
  write(join(root, ".profile"), `PATH='${env.PATH}'\n`); // Extensions get the environment of a login shell.
  const folders = ["--user-data-dir", join(root, "data"), "--extensions-dir", join(root, "extensions")];
  const common = [...folders, "--disable-telemetry", "--disable-update-check"];
  for (const [n, folder] of extensions.entries()) fs.cpSync(folder, join(root, `extensions/${n}`), { recursive: true });
  execFileSync(codeServer, [...common, "--install-extension", vsix], { env, stdio: "pipe" });

  const serving = [...common, "--bind-addr", "127.0.0.1:0", "--disable-proxy", "--reconnection-grace-time", "10"];
  const server = spawn(codeServer, serving, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit");
  const kill = () => process.kill(-server.pid, "SIGKILL");
  process.once("exit", kill);
  process.once("SIGTERM", () => process.exit(143)); // Playwright would only close the browser.
  const address = await addressOf(server);

  // `settings` are the user's; `page` has Playwright's options for a context; `folder` may be a workspace's file.
  async function open(box, { settings = {}, page = {}, folder = box.cwd, installed = true } = {}) {
    const install = () => write(program, launcher(box), { mode: 0o755 });
    if (installed) install();
    write(join(root, "data/User/settings.json"), JSON.stringify({ ...quiet, ...settings }));

    const context = await browser.newContext({ viewport: { width: 1400, height: 850 }, ...page });
    context.setDefaultTimeout(patience);
    await context.request.post(`${address}login`, { form: { password: env.PASSWORD }, maxRedirects: 0 });
    const window = new Window(await context.newPage(), install);
    box.defer(async () => {
      fs.rmSync(program, { force: true });
      await window.page.goto("about:blank"); // Leaving the page ends its extension host at once.
      await context.close();
      await eventually(() => !startedIn(box).some((pid) => fs.existsSync(`/proc/${pid}`)));
    });
    window.page.on("dialog", (dialog) => dialog.accept());
    const kind = folder.endsWith(".code-workspace") ? "workspace" : "folder";
    await window.page.goto(`${address}?${kind}=${encodeURIComponent(folder)}`);
    await window.status().waitFor();
    return window;
  }

  async function close() {
    await browser.close();
    process.off("exit", kill);
    kill();
    await ended;
    fs.rmSync(root, { recursive: true, maxRetries: 5 });
  }

  return { open, close, root };
}
