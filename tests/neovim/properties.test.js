// What must hold for any text, in the plugin's own Neovim.
import assert from "node:assert/strict";
import { test } from "node:test";

import fc from "fast-check";

import { eventually } from "../support/js/eventually.js";
import { setUp } from "./neovim.js";

const check = (runs, ...args) => fc.assert(fc.asyncProperty(...args), { seed: 1, numRuns: runs });
const textOf = (pieces, maxLength = 30) => fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" });
const lines = ["a\n", "b\n", "\n", "-- c\n", "++ d\n", "@@ -1 +1 @@\n", "\t日本\n", "e\r\n"];
const file = textOf(lines).map((all) => all.join(""));
const markdown = textOf(["\n", "\n", "\r\n", "```", "~~~", "lua", "`", "*", "**", "_", "# ", "[a](b)", "é", " ", "|"]);

test("replacing a buffer's text gives that text, and one undo takes it back", async (t) => {
  const { nvim } = await setUp(t, []);
  const replace = `local buffers, old, new = require("tenon.editor.buffers"), ...
    vim.cmd.enew({ bang = true })
    vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(old:sub(1, -2), "\\n"))
    buffers.replace(vim.fn.bufnr(), new)
    local replaced = buffers.text(0)
    vim.cmd("silent undo")
    return { replaced, buffers.text(0) }`;
  await check(300, file, file, async (old, changed) => {
    fc.pre(old !== changed && old !== "\n" && changed !== "\n"); // A buffer cannot tell one empty line from none.
    assert.deepEqual(await nvim.lua(replace, old, changed), [changed, old]);
  });
});

test("a patch turns the old text into the new, and each hunk is found in either", async (t) => {
  const { nvim } = await setUp(t, []);
  const apply = `local patch, text, old, new = require("tenon.patch"), require("tenon.text"), ...
    local hunks, buffer = patch.between(old, new, 3), vim.api.nvim_create_buf(false, true)
    for side, whole in pairs({ old = old, new = new }) do
      vim.api.nvim_buf_set_lines(buffer, 0, -1, true, text.lines(whole))
      local places = require("tenon.editor.marks").draw(buffer, vim.api.nvim_create_namespace("t"), hunks, side, "hint")
      assert(#places == #hunks, side)
    end
    return patch.apply(text.lines(old), hunks)`;
  await check(300, file, file, async (old, changed) => {
    assert.deepEqual(await nvim.lua(apply, old, changed), changed.split(/\r?\n/).slice(0, -1));
  });
});

test("any bytes become UTF-8, and UTF-8 stays as it is", async (t) => {
  const { nvim } = await setUp(t, []);
  const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xe1, 0xed, 0xf0, 0xf1, 0xf4, 0xf5];
  const mend = `local text, bytes = require("tenon.text"), string.char(unpack(...))
    return { text.is_utf8(bytes), vim.base64.encode(text.to_utf8(bytes)) }`;
  await check(1000, textOf(edges, 5), async (bytes) => {
    const [isValid, mended] = await nvim.lua(mend, bytes);
    const decoded = Buffer.from(bytes).toString();
    assert.equal(isValid, !decoded.includes("\uFFFD"));
    const strict = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.from(mended, "base64"));
    assert.equal(strict.replaceAll("\uFFFD", ""), decoded.replaceAll("\uFFFD", ""));
  });
});

test("a chat that is drawn bit by bit, in Insert mode, ends up like one that is drawn at once", async (t) => {
  const { nvim } = await setUp(t, []);
  const block = (text) => ({ type: "text", text });
  const text = markdown.map((all) => all.join(""));
  const id = fc.constantFrom("1", "2", "3");
  const message = fc.constantFrom("agent_message", "agent_thought");
  const update = fc.oneof(
    fc.tuple(message, id, text, fc.boolean()).map(([kind, n, words, adds]) => ({
      sessionUpdate: adds ? `${kind}_chunk` : kind,
      messageId: kind + n,
      content: adds ? block(words) : [block(words)],
    })),
    fc.tuple(id, text, fc.constantFrom("pending", "in_progress", "completed", "failed")).map(([n, words, status]) => ({
      sessionUpdate: "tool_call_update",
      toolCallId: n,
      status,
      ...(status === "pending" ? { title: "Read it" } : { content: [{ type: "content", content: block(words) }] }),
    })),
    text.map((title) => ({ sessionUpdate: "notice", title })),
  );
  await nvim.keys(":Tenon<CR>");
  await nvim.shows("ask · claude");
  await nvim.lua(`local session, events = require("tenon.session"), require("tenon.events")
    function _G.feed(updates, starts_over)
      if starts_over then session.now.transcript = require("tenon.transcript").new() end
      for _, update in ipairs(updates) do session.now.transcript:update(update) end
      events.emit("redraw")
    end
    function _G.shown()
      assert(not session.now.transcript.stale_from)
      return vim.api.nvim_win_call(vim.fn.bufwinid("tenon://chat"), function()
        return vim.fn.map(vim.fn.getline(1, "$"), "[v:val, foldlevel(v:key + 1), foldclosed(v:key + 1)]")
      end)
    end`);
  const after = async (...args) => {
    await nvim.lua("feed(...)", ...args);
    await nvim.screen();
    return eventually(() => nvim.lua("return shown()"));
  };
  await check(25, fc.array(fc.array(update, { maxLength: 4 }), { minLength: 6, maxLength: 10 }), async (frames) => {
    let gradually;
    for (const [n, updates] of frames.entries()) gradually = await after(updates, n === 0);
    assert.deepEqual(gradually, await after(frames.flat(), true));
  });
});
