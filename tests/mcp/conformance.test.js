// Every scenario that the official suite requires of a client, in each revision.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { repository } from "../support/js/sandbox.js";
import { confine, packages, requiredScenarios } from "./harness.js";

confine();

for (const [revision, count] of [
  ["2025-11-25", 18],
  ["2026-07-28", 32],
]) {
  test(`the conformance suite passes for ${revision}`, async (t) => {
    const results = fs.mkdtempSync(join(tmpdir(), "tenon-"));
    t.after(() => fs.rmSync(results, { recursive: true }));
    const driver = `${process.execPath} driver.js`;
    const flags = ["--command", driver, "--requirements", revision, "--timeout", "240000", "-o", results];
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [join(packages, "conformance/dist/index.js"), "client", ...flags],
      {
        cwd: join(repository, "tests/mcp"),
        maxBuffer: 1 << 26,
      },
    ).catch((error) => assert.fail(error.stdout + error.stderr));

    // The suite's own verdict passes over warnings, and over how the driver ended.
    const scenarios = requiredScenarios(revision);
    assert.equal(scenarios.length, count);
    const files = fs.readdirSync(results, { recursive: true }).filter((name) => /std(out|err)\.txt$/.test(name));
    const printed = files.map((name) => fs.readFileSync(join(results, name), "utf8")).join("");
    for (const scenario of scenarios) {
      assert.ok(stdout.includes(`✓ ${scenario}:`), stdout);
      assert.ok(printed.includes(`${scenario} went as it should`), `${scenario}\n${printed}`);
    }
  });
}
