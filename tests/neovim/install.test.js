// The manual's own lines install the plugin from a git URL, and its help is whole.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { repository, sandbox } from "../support/js/sandbox.js";
import { Neovim, minorVersion, plugin, says, setUp } from "./neovim.js";

const manual = fs.readFileSync(join(repository, "docs/neovim.md"), "utf8");
const help = fs.readFileSync(join(plugin, "doc/tenon.txt"), "utf8");
const linesWith = (word) => [...manual.matchAll(/```lua\n([^]*?)```/g)].find(([, code]) => code.includes(word))[1];

// A repository with the plugin where tenon's has it.
function publish(box) {
  const origin = join(box.root, "tenon");
  fs.cpSync(plugin, join(origin, "clients/neovim"), { recursive: true });
  const git = (...args) => execFileSync("git", args, { cwd: origin, env: box.env, stdio: "pipe" });
  git("init");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Publish");
  return origin;
}

async function worksWith(box, config) {
  fs.writeFileSync(join(box.root, "init.lua"), config);
  const nvim = await Neovim.start(box, { args: ["-u", join(box.root, "init.lua")] });
  await nvim.send("Hello");
  await nvim.shows("Installed.");
  await nvim.keys("g?");
  await nvim.shows("tenon-keys");
  return nvim.lua("return vim.api.nvim_get_runtime_file('plugin/tenon.lua', true)");
}

test("vim.pack installs it", { skip: minorVersion < 12 && "vim.pack came with Neovim 0.12" }, async (t) => {
  const box = await sandbox(t, [says("Installed.")]);
  const lines = linesWith("vim.pack.add").replace("TENON_GIT_URL", `file://${publish(box)}`);
  const found = await worksWith(box, `vim.fn.confirm = function() return 1 end\n${lines}`);
  const clone = join(box.root, ".local/share/nvim/site/pack/core/opt/tenon");
  assert.deepEqual(found, [join(clone, "clients/neovim/plugin/tenon.lua")]);
});

// lazy.nvim is in no package registry. This calls the spec as it does, with its own loading of plugins turned off.
test("the config function of the spec for lazy.nvim loads it", async (t) => {
  const box = await sandbox(t, [says("Installed.")]);
  const origin = publish(box);
  const config = `vim.o.loadplugins = false\nlocal spec = ${linesWith("config =")}\nspec.config({ dir = "${origin}" })`;
  assert.deepEqual(await worksWith(box, config), [join(origin, "clients/neovim/plugin/tenon.lua")]);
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
