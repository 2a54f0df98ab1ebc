// The manual's links lead somewhere, and the real parser takes the commands that it shows.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { repository, sandbox, tenon } from "../support/js/sandbox.js";

const inDocs = fs.readdirSync(join(repository, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
const pages = ["README.md", "CHANGELOG.md", ...inDocs.map((name) => join("docs", name))];
const read = (page) => fs.readFileSync(join(repository, page), "utf8");
const withoutBlocks = (text) => text.replaceAll(/^```[^]*?^```|^ {4}.*/gm, "");

const anchors = (page) =>
  [...withoutBlocks(read(page)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading.toLowerCase().replaceAll(/[^\w -]/g, "").replaceAll(" ", "-"),
  );

const links = (page) =>
  [...withoutBlocks(read(page)).replaceAll(/`[^`]*`/g, "").matchAll(/]\((?!https?:)([^#)]*)#?([^)]*)\)/g)].map(
    ([, path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor }),
  );

test("every relative link and anchor resolves", () => {
  const all = pages.flatMap(links);
  assert.ok(all.length > 100);
  const resolves = ({ target, anchor }) =>
    fs.existsSync(join(repository, target)) && (!anchor || anchors(target).includes(anchor));
  assert.deepEqual(all.filter((link) => !resolves(link)), []);
});

test("the README links to every page", () => {
  const linked = links("README.md").map(({ target }) => target);
  assert.deepEqual(pages.slice(1).filter((page) => !linked.includes(page)), []);
});

// Those in code, up to a comment, a pipe or the remark in a second column.
function commandsIn(page) {
  const lines = [...read(page).matchAll(/^```sh\n([^]*?)^```|^ {4}(\S.*)/gm)].flatMap(([, block, line]) =>
    (block ?? line).split("\n"),
  );
  const spans = [...withoutBlocks(read(page)).matchAll(/`([^`]+)`/g)].map(([, code]) => code.replaceAll("\\|", "|"));
  const shown = (isWhole) => (code) => {
    const [, command] = /(?:^|\| |^\w+=\S* )tenon (.*?)(?: {2}| #| [|<>] ?|$)/.exec(code.replaceAll("\n", " ")) ?? [];
    return command ? [{ page, command, isWhole }] : [];
  };
  return [...lines.flatMap(shown(true)), ...spans.flatMap(shown(false))];
}

// All that is in brackets is given, and each choice of a|b in turn.
function readings(command) {
  const words = command.replace("[OPTIONS]", "").match(/'[^']*'|"[^"]*"|[^\s[\]]+/g) ?? [];
  const choices = (word) => (/^['"]/.test(word) ? [word.slice(1, -1)] : word.split("|"));
  return words.reduce((all, word) => all.flatMap((start) => choices(word).map((each) => [...start, each])), [[]]);
}

// With no home, a command that has been understood stops before it does anything.
function complaint(words, isWhole) {
  const { status, stderr } = spawnSync(tenon, words, { env: {}, encoding: "utf8" });
  const onlyNames = !isWhole && /required/.test(stderr); // As a sentence may: "see `tenon auth logout`".
  return status === 0 || stderr.includes("HOME is not set") || onlyNames ? "" : stderr;
}

test("the parser takes every command that the pages show", () => {
  assert.match(complaint(["run", "--moed", "auto"], true), /--moed/);
  assert.match(complaint(["sesions"], false), /no command/);
  const all = pages.filter((page) => !page.includes("reference/")).flatMap(commandsIn);
  assert.ok(all.length > 100);
  const refused = all.flatMap(({ page, command, isWhole }) =>
    readings(command).map((words) => ({ page, command, said: complaint(words, isWhole) })),
  );
  assert.deepEqual(refused.filter(({ said }) => said), []);
});

test("the client in the architecture page runs a turn, and allows nothing", async (t) => {
  const box = await sandbox(t, [[{ calls: "write", with: { path: "b.txt", content: "" } }], [{ says: "Refused." }]]);
  const [, client] = /```python\n([^]*?)```/.exec(read("docs/architecture.md"));
  const options = { cwd: box.cwd, env: { ...box.env, PATH: `${dirname(tenon)}:${box.env.PATH}` }, encoding: "utf8" };
  assert.equal(spawnSync("python3", ["-c", client, "Write b.txt"], options).stdout, "Refused.");
  assert.deepEqual(fs.readdirSync(box.cwd), ["a.txt"]);
});
