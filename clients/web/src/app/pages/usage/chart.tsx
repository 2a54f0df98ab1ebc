// A bar for each day. The pointer or the arrow keys read one out.
import { useSignal } from "@preact/signals";

import type { UsageRow } from "../../../protocol";
import { words } from "../strings";
import { type Measure, amountOf } from "./measures";

const dayFormat = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = (date: string) => dayFormat.format(new Date(date));

export function Chart({ dates, rows, measure }: { dates: string[]; rows: UsageRow[]; measure: Measure }) {
  const pointed = useSignal<number>();
  const last = dates.length - 1;
  const at = Math.min(pointed.value ?? last, last);
  const days = dates.map((date) => ({ date, row: rows.find(({ name }) => name === date) }));
  const ticks = measure.ticks(Math.max(0, ...rows.map((row) => amountOf(measure, row))));
  const share = (amount: number) => `${(100 * amount) / (ticks.at(-1) ?? 1)}%`;
  const { date = "", row } = days[at] ?? {};
  const readings = measure.parts.map((part) => ({ name: part.name, text: measure.text(row ? part.of(row) : 0) }));

  function onKeyDown(event: KeyboardEvent) {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    pointed.value = Math.max(to, 0);
  }

  return (
    <div class="page-box chart">
      <div class="row wrap chart-reading" aria-hidden="true">
        <strong>{dayName(date)}</strong>
        {readings.map(({ name, text }, n) => (
          <span class="row">
            <i data-part={n} />
            <span class="dim">{name}</span> {text}
          </span>
        ))}
      </div>
      <div
        class="chart-plot"
        role="slider"
        tabIndex={0}
        aria-label={words.usage.byDay}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={[dayName(date), ...readings.map(({ name, text }) => `${name} ${text}`)].join(", ")}
        onKeyDown={onKeyDown}
        onMouseLeave={() => (pointed.value = undefined)}
      >
        {ticks.map((tick) => (
          <div class="chart-tick" style={{ bottom: share(tick) }} data-label={tick ? measure.text(tick) : 0} />
        ))}
        {days.map(({ date, row }, n) => (
          <div
            class="chart-day"
            data-pointed={pointed.value !== undefined && n === at}
            data-label={(last - n) % Math.ceil(dates.length / 5) === 0 ? dayName(date) : undefined}
            onPointerEnter={() => (pointed.value = n)}
          >
            {row &&
              measure.parts.map(
                (part, n) => part.of(row) > 0 && <i data-part={n} style={{ height: share(part.of(row)) }} />,
              )}
          </div>
        ))}
      </div>
    </div>
  );
}
