// The panel among a user's habits.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { becomes } from "./editing.js";
import { Neovim, setUp } from "./neovim.js";

test("Shift-Tab in the completion menu moves in it, and leaves the mode alone", async (t) => {
  const { nvim } = await setUp(t, [], { "parser.c": "" });
  await nvim.keys(":Tenon<CR>@par");
  await nvim.shows("parser.c");
  await nvim.keys("<S-Tab>");
  await nvim.holds("tenon://prompt", "@parser.c");
  await nvim.keys(" <S-Tab>");
  await nvim.shows("accept-edits · claude");
});

test("a file that is opened from the panel goes beside it", async (t) => {
  const { nvim } = await setUp(t, [], { "a.txt": "one\ntwo\n", "b.txt": "one\n" });
  const layout = () => nvim.eval("[map(tabpagebuflist(), 'bufname(v:val)'), winnr(), line('.'), &winbar, &number]");
  await nvim.keys(":set number<CR>:Tenon<CR>Unsent<Esc>:edit +2 a.txt<CR>");
  await becomes(layout, [["a.txt", "tenon://chat", "tenon://prompt"], 1, 2, "", 1]);
  await nvim.keys(":2wincmd w<CR>:edit b.txt<CR>");
  await becomes(layout, [["b.txt", "tenon://chat", "tenon://prompt"], 1, 1, "", 1]);
  await nvim.shows(/New session[^]*ask · claude.*\n.*│Unsent/);
});

test("unsent text outlasts its buffer and Neovim, and comes back once", async (t) => {
  const { box, nvim } = await setUp(t, []);
  await nvim.keys(":Tenon<CR>Half a<CR>thought<Esc>:bwipeout<CR>");
  await nvim.hides("Half a");
  await nvim.command("Tenon add a.txt");
  await nvim.holds("tenon://prompt", "Half a\nthought @a.txt ");
  await nvim.shows("ask · claude");
  await nvim.quit();
  assert.equal(fs.statSync(join(box.root, ".local/state/nvim/tenon-drafts")).mode & 0o777, 0o700);
  const next = await Neovim.start(box);
  await next.command("Tenon");
  assert.equal(await next.draft(), "Half a\nthought @a.txt ");
  await next.shows("ask · claude");
});
