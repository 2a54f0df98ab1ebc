import "../styles/code.css";

import { useMemo, useState } from "preact/hooks";

import { spelledOut } from "../format";
import { strings } from "../strings";
import { type Span, drawn, languageOf, useSpans } from "./highlight";
import { type Row, hunksOf } from "./patch";

const rowsAtFirst = 200;

function slice(spans: Span[], from: number, to = Infinity): Span[] {
  let at = 0;
  return spans.flatMap(({ text, kind }) => {
    const part = text.slice(Math.max(from - at, 0), Math.max(to - at, 0));
    at += text.length;
    return part ? [{ text: spelledOut(part), kind }] : [];
  });
}

function Line({ row, spans }: { row: Row; spans: Span[] }) {
  const Tag = row.sign === "+" ? "ins" : row.sign === "-" ? "del" : "span";
  const [from, to] = row.changed ?? [0, 0];
  return (
    <Tag class="code-line" data-number={`${row.number} ${row.sign}`}>
      {drawn(slice(spans, 0, from))}
      {from < to && <mark>{drawn(slice(spans, from, to))}</mark>}
      {drawn(slice(spans, to))}
      {"\n"}
    </Tag>
  );
}

function Hunk({ rows, language }: { rows: Row[]; language: string }) {
  const without = (sign: string) => rows.map((row) => (row.sign === sign ? "" : row.text)).join("\n");
  const [before, after] = [useSpans(without("+"), language), useSpans(without("-"), language)];
  return (
    <span class="diff-hunk">
      {rows.map((row, n) => (
        <Line row={row} spans={(row.sign === "-" ? before : after)[n] ?? []} />
      ))}
    </span>
  );
}

export function Diff({ patch, path }: { patch: string; path?: string }) {
  const hunks = useMemo(() => hunksOf(patch), [patch]);
  const [whole, setWhole] = useState(false);
  let room = whole ? Infinity : rowsAtFirst;
  const shown = hunks.map((rows) => {
    room -= rows.length;
    return rows.slice(0, Math.max(room + rows.length, 0));
  });
  const digits = String(shown.flat().reduce((most, row) => Math.max(most, row.number), 0)).length;
  return (
    <pre class="code numbered diff" style={{ "--margin": `${digits + 3.5}ch` }} tabIndex={0}>
      <code>{shown.map((rows) => rows.length > 0 && <Hunk rows={rows} language={languageOf(path)} />)}</code>
      {room < 0 && (
        <button type="button" class="diff-more" onClick={() => setWhole(true)}>
          {strings.moreLines(-room)}
        </button>
      )}
    </pre>
  );
}

export function Tally({ patch }: { patch: string }) {
  const rows = useMemo(() => hunksOf(patch).flat(), [patch]);
  const count = (sign: string) => rows.filter((row) => row.sign === sign).length;
  return (
    <span class="tally small">
      <span class="good">+{count("+")}</span> <span class="bad">−{count("-")}</span>
    </span>
  );
}
