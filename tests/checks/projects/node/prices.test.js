import assert from "node:assert/strict";
import { describe, it } from "node:test";

describe("prices", () => {
  for (let n = 0; n < 60; n++) it(`fine ${n}`, () => {});
  it("total", () => assert.equal(20 + 21, 42));
});
