// A repository whose GitHub is a server on a socket of the test's own, with a bare repository beside it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { project, shelved } from "../support/js/calls.js";

export const ship = shelved("ship");
export const address = "https://github.com/me/orchard";

// A hook that puts a wrapper before every command.
const wraps = `jq '{hookSpecificOutput: {updatedInput: (.tool_input | .command |= "env " + .)}}'`;
export const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ command: wraps }] }] };

// Made up, and put together here so that no scanner takes this file for a leak.
export const awsKey = ["AKIA", "Q7TZ3MNB5XW2KD4R"].join("");
export const privateKey = `-----BEGIN PRIVATE ${"KEY"}-----\r\n${"bWFkZS11cA".repeat(6)}\r\n`;

function answerTo(query) {
  const repository = { id: "R", name: "orchard", owner: { login: "me" }, url: address, viewerPermission: "WRITE" };
  repository.defaultBranchRef = { name: "main" };
  if (query.includes("createRepository")) return { createRepository: { repository } };
  if (query.includes("createPullRequest"))
    return { createPullRequest: { pullRequest: { id: "P", url: `${address}/pull/7` } } };
  if (query.includes("pullRequests(")) return { repository: { pullRequests: { nodes: [] } } };
  if (query.includes("pullRequest("))
    return { repository: { pullRequest: { number: 7, title: "Ripen pears", body: "" } } };
  return { viewer: { login: "me" }, repository, repo_000: repository };
}

export async function withRepository(t, replies, settings = {}) {
  const box = await project(t, replies, { "a.txt": "apples\n" }, settings);
  const socket = join(box.root, "github.sock");
  box.mutations = [];
  box.pullDiff = "diff --git a/pears b/pears\n+ripe pears\n";
  const server = createServer(async (request, response) => {
    if (request.url !== "/graphql") return response.end(box.pullDiff);
    const { query, variables } = JSON.parse(await text(request));
    if (variables?.input) box.mutations.push(variables.input);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ data: answerTo(query) }));
  });
  await once(server.listen(socket), "listening");
  t.after(() => server.close());
  box.write("../gh/config.yml", `http_unix_socket: ${socket}\n`);
  Object.assign(box.env, { GH_CONFIG_DIR: join(box.root, "gh"), GH_TOKEN: "made-up-token-0123456789" });
  Object.assign(box.env, { GH_NO_UPDATE_NOTIFIER: "1", GIT_ALLOW_PROTOCOL: "file", GIT_CONFIG_NOSYSTEM: "1" });

  box.git = (...words) => execFileSync("git", words, { cwd: box.cwd, env: box.env, encoding: "utf8", stdio: "pipe" });
  box.commit = (files, message = "Change") => {
    for (const [name, bytes] of Object.entries(files))
      bytes === null ? fs.rmSync(join(box.cwd, name)) : box.write(name, bytes);
    box.git("add", "-A");
    box.git("commit", "-m", message);
    return box.git("rev-parse", "--short=10", "HEAD").trim();
  };
  box.pushed = () => box.git("--git-dir=../hub/orchard.git", "for-each-ref", "--format=%(refname:short) %(subject)");
  box.addOrigin = () => {
    box.git("remote", "add", "origin", `${address}.git`);
    box.git("push", "-u", "origin", "main");
  };
  box.write(
    "../.gitconfig",
    `[user]\nname = Test\nemail = test@example.com\n[url "${box.root}/hub/"]\npushInsteadOf = https://github.com/me/\n`,
  );
  box.git("init", "--bare", "../hub/orchard.git");
  box.git("init", "--initial-branch=main");
  box.commit({}, "Plant the orchard");
  return box;
}
