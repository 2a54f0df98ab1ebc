// The manual's own lines load the plugin, and its help is whole.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { build, repository, sandbox } from "../support/js/sandbox.js";
import { Neovim, plugin, says, setUp } from "./neovim.js";

const manual = fs.readFileSync(join(repository, "docs/neovim.md"), "utf8");
const help = fs.readFileSync(join(plugin, "doc/tenon.txt"), "utf8");
const linesWith = (word) => [...manual.matchAll(/```lua\n([^]*?)```/g)].find(([, code]) => code.includes(word))[1];

async function worksWith(box, config) {
  fs.writeFileSync(join(box.root, "init.lua"), config);
  const nvim = await Neovim.start(box, { args: ["-u", join(box.root, "init.lua")] });
  await nvim.send("Hello");
  await nvim.shows("Installed.");
  await nvim.keys("g?");
  await nvim.shows("tenon-keys");
  return nvim.lua("return vim.api.nvim_get_runtime_file('plugin/tenon.lua', true)");
}

test("packadd loads what scripts/install has put in the home folder", async (t) => {
  const box = await sandbox(t, [says("Installed.")]);
  const env = { ...box.env, TENON_BUILD: build };
  execFileSync(join(repository, "scripts/install"), { env, stdio: "pipe" });
  const installed = join(box.root, ".local/share/nvim/site/pack/tenon/opt/tenon");
  assert.deepEqual(await worksWith(box, linesWith("packadd")), [join(installed, "plugin/tenon.lua")]);
  assert.ok(linesWith("dir =").includes(installed.replace(box.root, "~")));
});

test("it loads from a clone", async (t) => {
  const box = await sandbox(t, [says("Installed.")]);
  const clone = join(box.root, "tenon/clients/neovim");
  fs.cpSync(plugin, clone, { recursive: true });
  assert.deepEqual(await worksWith(box, linesWith("runtimepath")), [join(clone, "plugin/tenon.lua")]);
});

test("the help has current tags, and every subcommand, mapping, key and highlight", async (t) => {
  const { box, nvim } = await setUp(t, []);
  fs.cpSync(join(plugin, "doc"), join(box.root, "doc"), { recursive: true });
  await nvim.command(`helptags ${box.root}/doc`);
  assert.equal(fs.readFileSync(join(plugin, "doc/tags"), "utf8"), fs.readFileSync(join(box.root, "doc/tags"), "utf8"));

  const subcommands = await nvim.eval("getcompletion('Tenon ', 'cmdline')");
  await nvim.command("Tenon");
  const maps = [...(await nvim.call("nvim_get_keymap", "n")), ...(await nvim.call("nvim_buf_get_keymap", 0, "n"))];
  const names = [
    ...subcommands.map((name) => `Tenon ${name}`),
    ...maps.filter((map) => map.buffer || map.lhs.includes("tenon")).map((map) => map.lhs),
    ...(await nvim.eval("getcompletion('Tenon', 'highlight')")),
  ];
  assert.ok(names.length > 60);
  assert.deepEqual(names.filter((name) => !help.toLowerCase().includes(name.toLowerCase())), []);
});
