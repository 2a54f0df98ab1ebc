// A user whose model makes the given calls, one in each reply.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

import { done, withServers } from "../../mcp/harness.js";

export { choose, done, textOf } from "../../mcp/harness.js";

export const read = (path, more = {}) => [{ calls: "read", with: { path, ...more } }];
export const shelved = (name) => (args) => [{ calls: "call_tool", with: { name, arguments: args } }];

// Why a test that needs this command must be skipped, or false.
export const lacks = (...command) =>
  spawnSync(command[0], command.slice(1)).status !== 0 && `needs ${command.join(" ")}`;

// The mode is bypass unless the settings say. A turn ends after the last reply, and at each `done` before it.
export async function project(t, replies, files = {}, settings = {}) {
  const box = await withServers(t, [...replies, done], {}, settings);
  fs.rmSync(join(box.cwd, "a.txt"));
  for (const [name, bytes] of Object.entries(files)) box.write(name, bytes);
  box.texts = async () => (await box.user()).texts();
  return box;
}
