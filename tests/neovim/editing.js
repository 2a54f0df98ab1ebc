// What the tests of edits and of buffers share.
import assert from "node:assert/strict";

import { eventually } from "../support/js/eventually.js";
import { edits, reads, says, setUp } from "./neovim.js";

export const numbered = Array.from({ length: 30 }, (_, n) => `line ${n + 1}\n`).join("");
export const twoHunks = numbered.replace("line 5\n", "five\n").replace("line 25\n", "");
export const oneEdit = [reads("a.txt"), edits("a.txt", "old", "new"), says("Done.")];

export const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));

export async function acceptingEdits(t, script, files) {
  const { box, nvim } = await setUp(t, script, files);
  await nvim.command("edit a.txt | Tenon mode accept-edits");
  await becomes(() => nvim.lua("return require('tenon.session').value('mode')"), "accept-edits");
  return { box, nvim };
}
