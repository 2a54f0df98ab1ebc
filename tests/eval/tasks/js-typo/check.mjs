import assert from "node:assert/strict";
import process from "node:process";

const { confirmation, shipped } = await import(`${process.cwd()}/messages.mjs`);
assert.equal(confirmation(7), "We have received order 7.");
assert.equal(shipped(7), "Order 7 is on its way.");
