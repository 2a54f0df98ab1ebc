// The arithmetic of the chart.

/** The last days in the local time zone, oldest first, each with the second at which it starts. */
export function lastDays(count: number, today = new Date()): { date: string; start: number }[] {
  return Array.from({ length: count }, (_, n) => {
    const day = [today.getFullYear(), today.getMonth(), today.getDate() + n + 1 - count] as const;
    return { date: new Date(Date.UTC(...day)).toISOString().slice(0, 10), start: new Date(...day).getTime() / 1000 };
  });
}

/** Round values from 0 to the first that is at least the largest, five steps at most. */
export function ticksFor(largest: number, unit = 1): number[] {
  const least = (largest || unit) / unit / 5;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power * unit;
  const ticks = [0, step];
  while ((ticks.length - 1) * step < largest) ticks.push(ticks.length * step);
  return ticks;
}
