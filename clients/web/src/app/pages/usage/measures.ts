// What can be charted of a row of usage.
import { dollars, duration, tokens } from "../../../format";
import type { UsageRow } from "../../../protocol";
import { words } from "../strings";
import { ticksFor } from "./scale";

const say = words.usage;

export interface Measure {
  /** The stacked parts of a bar, from the bottom. */
  parts: { name: string; of(row: UsageRow): number }[];
  text(amount: number): string;
  ticks(largest: number): number[];
}

export const measures: Record<keyof typeof say.measures, Measure> = {
  cost: { parts: [{ name: say.measures.cost, of: ({ usage }) => usage.cost }], text: dollars, ticks: ticksFor },
  tokens: {
    parts: [
      { name: say.uncached, of: ({ usage }) => usage.input - usage.cached },
      { name: say.cached, of: ({ usage }) => usage.cached },
      { name: say.output, of: ({ usage }) => usage.output },
    ],
    text: tokens,
    ticks: (largest) => ticksFor(Math.max(largest, 5)),
  },
  time: {
    parts: [{ name: say.measures.time, of: (row) => row.activeSeconds }],
    text: (seconds) => duration(seconds).replace(/ 0\w$/, ""),
    ticks: (largest) =>
      ticksFor(
        Math.max(largest, 5),
        [3600, 60].find((unit) => largest > 2 * unit),
      ),
  },
};

export const amountOf = (measure: Measure, row: UsageRow) => measure.parts.reduce((sum, part) => sum + part.of(row), 0);

/** A price that is not known is not guessed. */
export const costOf = ({ usage, replies }: UsageRow) =>
  usage.unpriced > 0 && usage.unpriced === replies ? say.unknown : dollars(usage.cost) + (usage.unpriced ? "+" : "");

export const cachedShareOf = ({ usage }: UsageRow) => `${Math.floor((100 * usage.cached) / (usage.input || 1))}%`;
