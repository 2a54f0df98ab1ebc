// The plugin in a Neovim with a screen attached.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

import { Neovim } from "../../neovim/neovim.js";
import { patience } from "../../support/js/eventually.js";

// The end of the chat, if it has changed. The driver's own waits read the whole screen, which takes too long.
const chatEnd = `
  local chat = vim.fn.bufnr("tenon://chat")
  if chat < 0 or _G.tick == vim.b[chat].changedtick then return "" end
  _G.tick = vim.b[chat].changedtick
  return table.concat(vim.api.nvim_buf_get_lines(chat, -400, -1, false), "\\n")`;
const choices = "return asked[1] and table.concat(table.remove(asked, 1).labels, '\\n') or ''";

export async function neovim(box) {
  const nvim = await Neovim.start(box);
  async function until(lua, shown) {
    for (const deadline = Date.now() + patience; !shown.test(await nvim.lua(lua)); await setTimeout(2)) {
      if (Date.now() > deadline) assert.fail(`${shown} never came:\n${await nvim.screen()}`);
    }
    await nvim.command("redraw");
  }
  const press = (keys, lua, shown) => nvim.keys(keys).then(() => until(lua, shown));
  const sessionId = "return require('tenon.session').now.id or ''";
  return {
    async fresh() {
      await press("<Esc>:Tenon new<CR>", sessionId, new RegExp(`^(?!${await nvim.lua(sessionId)}$)`));
    },
    mode: (name) =>
      press(`<Esc>:Tenon mode ${name}<CR>`, "return require('tenon.session').value('mode')", new RegExp(name)),
    async type(text) {
      await press("<Esc>:Tenon<CR>", "return vim.fn.bufname() .. vim.fn.mode()", /prompti/);
      await nvim.call("nvim_paste", text, false, -1);
    },
    enter: (shown) => press("<C-s>", chatEnd, shown),
    enterUntilAsked: () => press("<C-s>", "return require('tenon').status()", /needs you/),
    async allow(shown) {
      await nvim.reads("gy");
      await press("<Esc>:Tenon answer 1<CR>", chatEnd, shown);
    },
    async review(timed) {
      await timed(() => press("<Esc>:Tenon changes<CR>", "return tostring(#vim.fn.getqflist())", /^[1-9]/));
      await nvim.command("cclose");
    },
    resume: (timed, { id }, shown) => timed(() => press(`<Esc>:Tenon sessions ${id}<CR>`, chatEnd, shown)),
    list: (timed, shown) => timed(() => press("<Esc>:Tenon sessions<CR>", choices, shown)),
    search: (timed, words, shown) => timed(() => press(`<Esc>:Tenon search ${words}<CR>`, choices, shown)),
  };
}
