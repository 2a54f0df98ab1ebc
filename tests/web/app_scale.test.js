// Properties of the usage chart's arithmetic.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import fc from "fast-check";
import typescript from "typescript";

const source = fs.readFileSync(new URL("../../clients/web/src/app/pages/usage/scale.ts", import.meta.url), "utf8");
const script = typescript.transpile(source, { target: "es2022", module: "es2022" });
const { lastDays, ticksFor } = await import(`data:text/javascript,${encodeURIComponent(script)}`);
const options = { seed: 7, numRuns: 300 };

test("the axis holds the largest bar, in few steps, with none to spare", () => {
  const amounts = fc.oneof(fc.double({ min: 1e-9, max: 1e12, noNaN: true }), fc.integer({ min: 1, max: 1000 }));
  const property = fc.property(amounts, fc.constantFrom(1, 60, 3600), (largest, unit) => {
    const ticks = ticksFor(largest, unit);
    assert.ok(ticks[0] === 0 && ticks.length <= 7 && ticks.at(-2) < largest && largest <= ticks.at(-1), `${ticks}`);
  });
  fc.assert(property, options);
  assert.deepEqual(ticksFor(43), [0, 10, 20, 30, 40, 50]);
  assert.ok(ticksFor(0).at(-1) > 0);
});

test("each day starts at its first second in the time zone, and the last is today", () => {
  const zones = fc.constantFrom("UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu");
  const dates = fc.date({ min: new Date("2020"), max: new Date("2030"), noInvalidDate: true });
  const property = fc.property(zones, dates, (timeZone, today) => {
    process.env.TZ = timeZone;
    const { format: dateAt } = new Intl.DateTimeFormat("sv", { timeZone });
    const days = lastDays(90, today);
    assert.equal(days.at(-1).date, dateAt(today));
    for (const [n, { date, start }] of days.entries()) {
      assert.equal(dateAt(start * 1000), date);
      if (n > 0) assert.equal(dateAt(start * 1000 - 1), days[n - 1].date);
    }
  });
  fc.assert(property, options);
});
