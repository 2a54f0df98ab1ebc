// A real Neovim with the plugin, driven through its RPC interface with a screen attached.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

import { decodeMultiStream, encode } from "@msgpack/msgpack";

import { eventually, patience } from "../support/js/eventually.js";
import { repository, sandbox, tenon } from "../support/js/sandbox.js";

export const plugin = join(repository, "clients/neovim");

// TENON_NVIM names a program, or one that scripts/test has installed: nvim or nvim-oldest.
const name = process.env.TENON_NVIM ?? "nvim";
const installed = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tenon", name, "bin/nvim");
export const program = fs.existsSync(installed) ? installed : name;

const found = /^NVIM v0\.(\d+)/.exec(spawnSync(program, ["--version"], { encoding: "utf8" }).stdout ?? "");
export const minorVersion = Number(found?.[1] ?? 0);
if (minorVersion < 10) {
  console.log(`Skipped: there is no ${name} of 0.10 or later. scripts/test gets it if there is micromamba.`);
  process.exit(77);
}

// Messages and pickers are recorded, as Neovim's own would wait for a key and answer no request meanwhile.
const recorders = `
  _G.told, _G.faults, _G.asked = {}, {}, {}
  vim.notify = function(text, level) table.insert(level == vim.log.levels.ERROR and faults or told, text) end
  vim.ui.input = function(options, done) table.insert(asked, { title = options.prompt, done = done }) end
  vim.ui.select = function(items, options, done)
    local labels = vim.tbl_map(options.format_item, items)
    table.insert(asked, { title = options.prompt, labels = labels, done = function(n) done(items[n], n) end })
  end`;

const matches = (text, wanted) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));

export class Neovim {
  #child;
  #waiting = new Map();
  #lastId = 0;

  static async start(box, { args = ["--clean", "--cmd", `set rtp^=${plugin}`], env = {} } = {}) {
    const nvim = new Neovim();
    const PATH = dirname(tenon) + delimiter + box.env.PATH;
    nvim.#child = spawn(program, ["--embed", "-n", "-i", "NONE", ...args], {
      cwd: box.cwd,
      env: { ...box.env, PATH, LANG: "C.UTF-8", ...env },
      stdio: ["pipe", "pipe", "inherit"],
    });
    nvim.ended = once(nvim.#child, "exit");
    nvim.#listen();
    box.defer(() => nvim.#finish());
    await nvim.call("nvim_ui_attach", 160, 50, { ext_linegrid: true });
    await nvim.lua(recorders);
    return nvim;
  }

  async #listen() {
    for await (const [kind, id, error, result] of decodeMultiStream(this.#child.stdout)) {
      if (kind === 1) this.#waiting.get(id)(error, result);
    }
  }

  async #finish() {
    if (this.#child.exitCode !== null) return;
    try {
      assert.deepEqual(await this.lua("return { faults, vim.v.errmsg }"), [[], ""]);
    } finally {
      this.#child.kill("SIGKILL");
      await this.ended;
    }
  }

  async call(method, ...params) {
    this.#child.stdin.write(encode([0, ++this.#lastId, method, params]));
    const answer = new Promise((resolve, reject) => {
      this.#waiting.set(this.#lastId, (error, result) => (error ? reject(new Error(error[1])) : resolve(result)));
    });
    const stuck = setTimeout(patience, null, { ref: false }).then(() => {
      throw new Error(`Neovim waits for a key, and does not answer ${method}`);
    });
    return Promise.race([answer, stuck]);
  }

  lua = (code, ...args) => this.call("nvim_exec_lua", code, args);
  eval = (expression) => this.call("nvim_eval", expression);
  command = (line) => this.call("nvim_command", line);
  // As typed. A request after it is answered once the keys are taken.
  keys = (keys) => this.call("nvim_input", keys);

  async quit() {
    await this.keys("<Esc>:qa<CR>");
    assert.deepEqual(await this.ended, [0, null]);
  }

  async lines(name = "%") {
    return (await this.lua("return vim.fn.getbufline(vim.fn.bufnr(...), 1, '$')", name)).join("\n");
  }

  chat = () => this.lines("tenon://chat");
  draft = () => this.lines("tenon://prompt");
  status = () => this.lua("return require('tenon').status()");

  screen() {
    return this.lua(`
      vim.cmd.redraw()
      local rows = {}
      for row = 1, vim.o.lines do
        rows[row] = ""
        for column = 1, vim.o.columns do rows[row] = rows[row] .. vim.fn.screenstring(row, column) end
        rows[row] = rows[row]:gsub(" +$", "")
      end
      return table.concat(rows, "\\n")`);
  }

  async #awaits(read, wanted, isThere = true) {
    await eventually(async () => {
      const text = await read();
      if (matches(text, wanted) === isThere) return;
      const told = JSON.stringify(await this.lua("return { _G.told, faults }"));
      assert.fail(`${isThere ? "missing" : "still there"}: ${wanted}\n${text}\n${told}`);
    });
  }

  shows = (wanted) => this.#awaits(() => this.screen(), wanted);
  hides = (wanted) => this.#awaits(() => this.screen(), wanted, false);
  tells = (wanted) => this.#awaits(() => this.lua("return table.concat(told, '\\n')"), wanted);
  holds = (name, text) => eventually(async () => assert.equal(await this.lines(name), text));
  rests = () => this.#awaits(this.status, /working|needs you|compacting/, false);

  // Types a message into the prompt, and sends it.
  async send(text, key = "<C-s>") {
    await this.keys(`<Esc>:Tenon<CR>${text.replaceAll("<", "<lt>")}${key}<Esc>`);
  }

  // Waits until the question has been there for long enough to be answered.
  async reads(wanted) {
    await this.shows(wanted);
    const age = "local q = require('tenon.questions').first() return q and vim.uv.now() - q.shown_at or 0";
    await eventually(async () => assert.ok((await this.lua(age)) > 600));
  }

  // Puts the cursor on this text in the chat, and types.
  async onRow(text, keys) {
    await this.shows(text);
    await this.lua("vim.cmd.stopinsert() vim.fn.win_gotoid(vim.fn.bufwinid('tenon://chat'))");
    assert.ok(await this.lua("vim.fn.cursor(vim.fn.line('$'), 1) return vim.fn.search('\\\\V' .. ..., 'bW')", text));
    await this.keys(keys);
  }

  // Chooses in the next vim.ui.select, and returns all its labels.
  async picks(wanted) {
    const labels = await eventually(() => this.lua("return assert(asked[1], vim.inspect(told)).labels"));
    const index = labels.findIndex((label) => matches(label, wanted));
    assert.ok(index >= 0, `${wanted} is not among ${labels.join(" | ")}`);
    await this.lua("table.remove(asked, 1).done(...)", index + 1);
    return labels;
  }

  enters = (text) => eventually(() => this.lua("table.remove(asked, 1).done(...)", text));
}

export async function setUp(t, script, files, options) {
  const box = await sandbox(t, script, files);
  return { box, nvim: await Neovim.start(box, options) };
}

// Unlike box.run, it lets the model's output be read meanwhile.
export const cli = (box, ...args) => promisify(execFile)(tenon, args, { cwd: box.cwd, env: box.env });

export const holding = (before, after) => [{ says: before }, { holds: true }, { says: after }];
export const says = (text) => [{ says: text }];
export const calls = (tool, input) => [{ calls: tool, with: input }];
export const reads = (path) => calls("read", { path });
export const edits = (path, from, to) => calls("edit", { path, old_string: from, new_string: to });
export const runs = (command) => calls("bash", { command });
