import assert from "node:assert/strict";
import process from "node:process";

const { releasePage } = await import(`${process.cwd()}/page.mjs`);
assert.equal(releasePage(Object.freeze(["1.9.0", "1.10.0", "1.2.0"])), "Latest: 1.10.0\nOlder: 1.9.0, 1.2.0");
assert.equal(releasePage(["2.0.9", "10.0.0", "2.0.1000", "2.1.0"]), "Latest: 10.0.0\nOlder: 2.1.0, 2.0.1000, 2.0.9");
assert.equal(releasePage([]), "No releases yet.");
