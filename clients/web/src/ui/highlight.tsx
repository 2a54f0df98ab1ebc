// Code is drawn plain at once and coloured afterwards, a piece at a time, so that it never holds up the page.
import { useEffect, useState } from "preact/hooks";

import { baseName } from "../format";

export interface Span {
  text: string;
  kind?: string;
}

const longestPiece = 20_000;
const restMs = 80;
let queue = Promise.resolve();

export function languageOf(path = ""): string {
  const name = baseName(path).toLowerCase();
  return name.endsWith(".txt") ? name : name.slice(name.lastIndexOf(".") + 1);
}

/** Cuts where a comment or string is least likely to be open. More lines never move an earlier cut. */
export function piecesOf(lines: string[]): { start: number; text: string }[] {
  const starts = [0];
  lines.forEach((line, n) => {
    const size = n - (starts.at(-1) ?? 0);
    if (size >= 150 || (size >= 50 && lines[n - 1] === "" && /^\S/.test(line))) starts.push(n);
  });
  return starts.map((start, n) => ({ start, text: lines.slice(start, starts[n + 1]).join("\n") }));
}

const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });

const isSame = (one: Span[], other: Span[] = []) =>
  one.length === other.length && one.every(({ text, kind }, n) => text === other[n]?.text && kind === other[n].kind);

/** The spans of each line. While text grows, what was coloured stays so, and unchanged lines keep their identity. */
export function useSpans(text: string, language: string): Span[][] {
  const [known, setKnown] = useState({ lines: [] as string[], spans: [] as Span[][], time: -Infinity });
  useEffect(() => {
    if (!language || !text || text.length > longestPiece) return;
    let wanted = true;
    const colour = async () => {
      const { highlight } = await import("./grammars");
      if (wanted) await nextTask();
      if (!wanted) return;
      const spans = highlight(text, language).map(
        (line, n) => (isSame(line, known.spans[n]) && known.spans[n]) || line,
      );
      setKnown({ lines: text.split("\n"), spans, time: performance.now() });
    };
    const wait = Math.max(known.time + restMs - performance.now(), 0);
    const timer = setTimeout(() => void (queue = queue.then(colour).catch(console.warn)), wait);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [text, language]);

  return text.split("\n").map((line, n) => {
    const [before, spans] = [known.lines[n], known.spans[n]];
    if (before === undefined || !spans || !line.startsWith(before)) return [{ text: line }];
    return line === before ? spans : [...spans, { text: line.slice(before.length) }];
  });
}

export const drawn = (spans: Span[]) => spans.map(({ text, kind }) => (kind ? <span class={kind}>{text}</span> : text));
