// The extension's handling of diffs, against the system's diff program on random texts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import fc from "fast-check";

import { repository } from "../support/js/sandbox.js";

const folder = fs.mkdtempSync(join(tmpdir(), "tenon-"));
after(() => fs.rmSync(folder, { recursive: true }));
const { buildSync } = createRequire(join(repository, "clients/package.json"))("esbuild");
const outfile = join(folder, "hunks.mjs");
buildSync({ entryPoints: [join(repository, "clients/vscode/src/hunks.ts")], bundle: true, format: "esm", outfile });
const { changesOf, filesOf, sidesOf, splices } = await import(outfile);

function hunksOf(before, after) {
  fs.writeFileSync(join(folder, "before"), before);
  const { stdout } = spawnSync("diff", ["-u", join(folder, "before"), "-"], { input: after, encoding: "utf8" });
  return stdout.slice(stdout.indexOf("@@"));
}

const line = fc.constantFrom("", "a", "b", "  c", "-- d", "++ e", "@@ f", "\\ g", "diff --git h", "日本語 😀");
const text = fc.tuple(fc.array(line, { maxLength: 30, size: "max" }), fc.boolean());
const joined = ([lines, ends]) => lines.join("\n") + (ends ? "\n" : "");
const pairs = fc.tuple(text.map(joined), text.map(joined)).filter(([before, after]) => before !== after);
const forPairs = (check) =>
  fc.assert(
    fc.property(pairs, (pair) => void check(...pair)),
    { seed: 1, numRuns: 300 },
  );
const linesOf = (text) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

test("a byte order mark in a patch does not keep it from fitting an editor's text", () => {
  const hunks = hunksOf("\uFEFFa\nb\n", "\uFEFFa\nc\n");
  assert.deepEqual(sidesOf("a\nc\n", hunks, true), { before: "a\nb\n", after: "a\nc\n", whole: true });
});

test("either side of a change follows from the other, whatever the line ends", () => {
  forPairs((before, after) => {
    const hunks = hunksOf(before, after);
    assert.deepEqual(sidesOf(before.replaceAll("\n", "\r\n"), hunks, false), { before, after, whole: true });
    assert.deepEqual(sidesOf(after, hunks, true), { before, after, whole: true });
  });
});

test("taking back the marked changes gives the old lines", () => {
  forPairs((before, after) => {
    const lines = linesOf(after);
    for (const { line, added, removed } of changesOf(hunksOf(before, after)).reverse()) {
      lines.splice(line, added, ...removed);
    }
    assert.deepEqual(lines, linesOf(before));
  });
});

test("splices turn one text into the other, and never cut a CRLF", () => {
  forPairs((...pair) => {
    const [before, after] = pair.map((text) => text.replaceAll("\n", "\r\n"));
    let result = before;
    for (const { start, end, text } of splices(before, after).reverse()) {
      assert.ok(before[start - 1] !== "\r" && before[end - 1] !== "\r");
      result = result.slice(0, start) + text + result.slice(end);
    }
    assert.equal(result, after);
  });
});

test("a patch is split into its files", () => {
  forPairs((before, after) => {
    const files = ["/a b/c.txt", "/d"].map((path) => ({ path, hunks: hunksOf(before, after) }));
    const patch = files.map(({ path, hunks }) => `diff --git ${path} ${path}\n--- ${path}\n+++ ${path}\n${hunks}`);
    assert.deepEqual(filesOf(patch.join("")), files);
  });
});

test("hunks that do not fit the text are shown alone", () => {
  const hunks = "@@ -1,2 +1,2 @@\n key = [TENON-HIDDEN-KEY]\n-a\n+b\n";
  const alone = { before: "key = [TENON-HIDDEN-KEY]\na", after: "key = [TENON-HIDDEN-KEY]\nb", whole: false };
  assert.deepEqual(sidesOf("key = real\na\n", hunks, false), alone);
});
