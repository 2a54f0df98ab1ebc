// Tab in real shells, and the man page.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { build, tenon } from "../support/js/sandbox.js";

const generated = join(build, "scripts/manual");
const lacks = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status !== 0 && `there is no ${program}`;

const shells = {
  bash: ["bash --norc --noprofile", `PS1='> '; source '${generated}/tenon.bash'`],
  zsh: ["zsh -f", `PS1='> '; fpath+=('${generated}'); autoload compinit; compinit -u`],
  fish: [
    "fish --no-config",
    `function fish_prompt; echo '> '; end; set fish_autosuggestion_enabled 0; source '${generated}/tenon.fish'`,
  ],
};

// Tab is pressed at each bar, and should write what is in the brackets after it.
const lines = [
  "tenon perm|[issions ]che|[ck ]--mode acc|[ept-edits]",
  "tenon --mode=by|[pass]",
  "tenon --pl|[ain]",
  "tenon run --cont|[inue ]--effort xh|[igh ]--output st|[ream-json]",
  "tenon run --attach no|[tes.md]",
  "tenon run --add-dir s|[ource/]",
  "tenon import no|[tes.md]",
  "tenon export -o so|[urce/]",
  "tenon memory add list --u|[ser]",
  "tenon config set limits.co|[st]",
  "tenon auth login anth|[ropic]",
  "tenon models ref|[resh]",
  "tenon daemon no|[]thing",
];

for (const [name, [command, setUp]] of Object.entries(shells)) {
  test(`${name} completes commands, options, their values and paths`, { skip: lacks(name) }, async (t) => {
    const cwd = fs.mkdtempSync(join(tmpdir(), "tenon-"));
    fs.mkdirSync(join(cwd, "source"));
    for (const file of ["notes.md", "script.sh"]) fs.writeFileSync(join(cwd, file), "");
    // fish makes completions from every man page unless this folder is there.
    fs.mkdirSync(join(cwd, ".local/share/fish/generated_completions"), { recursive: true });
    const env = { PATH: `${dirname(tenon)}:${process.env.PATH}`, HOME: cwd, HISTFILE: "", LANG: "C.UTF-8" };
    const tmux = (...args) => execFileSync("tmux", ["-S", join(cwd, ".tmux"), ...args], { cwd, env, encoding: "utf8" });
    const shows = (line) => eventually(() => assert.equal(tmux("capture-pane", "-p").trim().split("\n").at(-1), line));
    tmux("-f", "/dev/null", "new-session", "-d", "-x", "400", command);
    t.after(async () => {
      tmux("kill-server");
      await eventually(() => fs.rmSync(cwd, { recursive: true }));
    });
    tmux("send-keys", setUp, "Enter");
    await shows(">");
    for (const line of lines) {
      tmux("send-keys", "-l", line.replaceAll(/\|\[.*?]/g, "\t"));
      await shows(`> ${line.replaceAll(/\|\[(.*?)]/g, "$1")}`);
      tmux("send-keys", "C-u");
      await shows(">");
    }
  });
}

const page = join(generated, "tenon.1");

test("the man page passes its lint", { skip: lacks("mandoc") }, () => {
  const { stdout, status } = spawnSync("mandoc", ["-T", "lint", "-W", "warning", page], { encoding: "utf8" });
  assert.deepEqual({ stdout, status }, { stdout: "", status: 0 });
});

test("man shows every command and option of the help", { skip: lacks("mandb") }, () => {
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8", MANWIDTH: "120" };
  const { stdout, stderr } = spawnSync("man", ["--warnings", "-l", page], { env, encoding: "utf8" });
  assert.equal(stderr, "");
  const help = execFileSync(tenon, ["--help"], { env, encoding: "utf8" });
  const commands = help.split("Subcommands:")[1].match(/(?<=^ {2})[a-z]+/gm);
  assert.ok(commands.length > 20);
  const names = [...commands.map((name) => `tenon ${name}`), ...help.match(/--[a-z-]+/g)];
  assert.deepEqual(names.filter((name) => !stdout.includes(name)), []);
});
