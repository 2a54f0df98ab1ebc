// The setting `host`, through a real sshd.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { firstLine, repository, sandbox, tenon } from "../support/js/sandbox.js";
import { Neovim, holding, reads, says } from "./neovim.js";

const skip = !fs.existsSync("/usr/sbin/sshd") && "sshd is not installed";

async function connect(t, script, folder) {
  const box = await sandbox(t, script);
  const variables = Object.entries(box.env).map((entry) => entry.join("="));
  const sshd = spawn(join(repository, "tests/support/sshd"), [join(box.root, "box"), ...variables]);
  box.defer(() => sshd.stdin.end());
  const wrapper = `#!/bin/sh\nexec /usr/bin/ssh -F '${await firstLine(sshd)}' "$@"\n`;
  fs.writeFileSync(join(box.root, "box/ssh"), wrapper, { mode: 0o700 });
  fs.writeFileSync(join(box.root, "box/home/.profile"), `PATH='${dirname(tenon)}':$PATH\n`);
  const PATH = [join(box.root, "box"), dirname(tenon), box.env.PATH].join(delimiter);
  const nvim = await Neovim.start(box, { env: { PATH, TENON_HOME: "/nonexistent", ANTHROPIC_API_KEY: "" } });
  await nvim.lua("vim.g.tenon = { host = ... }", `box:${folder ?? box.cwd}`);
  return { box, nvim, cut: () => sshd.stdin.write("\n") };
}

test("a turn on another machine goes on through a drop", { skip }, async (t) => {
  const { box, nvim, cut } = await connect(t, [holding("Half a ", "sentence.")]);
  await nvim.send("Speak");
  await nvim.shows("Half a");
  cut();
  await nvim.shows("The connection was lost.");
  box.release();
  await nvim.shows("sentence.");
  assert.equal((await nvim.chat()).split("Half a").length, 2);
});

test("a buffer of this machine does not stand in for a file of that one", { skip }, async (t) => {
  const { box, nvim } = await connect(t, [reads("a.txt"), says("Read.")]);
  await nvim.command("edit a.txt | call setline(1, 'only in this buffer')");
  await nvim.send("Read it");
  await nvim.shows("Read.");
  assert.doesNotMatch(await box.request(2), /only in this buffer/);
});

test("a folder that is not there is named", { skip }, async (t) => {
  const { nvim } = await connect(t, [], "nowhere");
  await nvim.command("Tenon");
  await eventually(async () => assert.match(String(await nvim.lua("return told")), /cannot enter nowhere/));
});
