// A file's text. Until a piece of it comes into view it is bare, which costs little and can still be searched.
import type { ComponentProps } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Piece } from "../../../ui/code";
import { languageOf, piecesOf } from "../../../ui/highlight";

function LazyPiece({ size, ...piece }: ComponentProps<typeof Piece> & { size: number }) {
  const [seen, setSeen] = useState(false);
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    element.current?.addEventListener("contentvisibilityautostatechange", (event) => {
      if (!(event as ContentVisibilityAutoStateChangeEvent).skipped) setSeen(true);
    });
  }, []);
  return (
    <span ref={element} class="explorer-piece" style={{ containIntrinsicHeight: `auto ${size}lh` }}>
      {seen || piece.line || piece.start === 0 ? <Piece {...piece} /> : `${piece.text}\n`}
    </span>
  );
}

export function Source({ text, path, line = 0 }: { text: string; path: string; line?: number }) {
  const lines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r?\n/), [text]);
  const pieces = useMemo(() => piecesOf(lines), [lines]);
  const element = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => void element.current?.querySelector(".marked")?.scrollIntoView({ block: "center" }), [line]);
  return (
    <pre ref={element} class="code numbered" tabIndex={0}>
      <code>
        {pieces.map((piece, n) => {
          const { start } = piece;
          const end = pieces[n + 1]?.start ?? lines.length;
          const marked = start < line && line <= end ? line : undefined;
          return <LazyPiece key={start} {...piece} size={end - start} language={languageOf(path)} line={marked} />;
        })}
      </code>
    </pre>
  );
}
