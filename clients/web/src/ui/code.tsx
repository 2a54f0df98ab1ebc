import "../styles/code.css";

import { useEffect, useMemo, useRef } from "preact/hooks";

import { type Span, drawn, languageOf, piecesOf, useSpans } from "./highlight";
import { pure } from "./pure";

interface PieceProps {
  text: string;
  start: number;
  language: string;
  line?: number;
}

const Line = pure(({ spans, number, isMarked }: { spans: Span[]; number: number; isMarked: boolean }) => (
  <span class={isMarked ? "code-line marked" : "code-line"} data-number={number}>
    {drawn(spans)}
    {"\n"}
  </span>
));

export const Piece = pure(({ text, start, language, line }: PieceProps) => (
  <span class="code-piece">
    {useSpans(text, language).map((spans, n) => (
      <Line spans={spans} number={start + n + 1} isMarked={start + n + 1 === line} />
    ))}
  </span>
));

interface Props {
  text: string;
  language?: string;
  /** Gives the language, if that is absent. */
  path?: string;
  numbered?: boolean;
  /** To mark and scroll to, from 1. */
  line?: number;
}

export function Code({ text, path, language = languageOf(path), numbered, line }: Props) {
  const pieces = useMemo(() => piecesOf(text.replace(/\r?\n$/, "").split(/\r?\n/)), [text]);
  const element = useRef<HTMLPreElement>(null);
  useEffect(() => {
    if (line) element.current?.querySelector(".marked")?.scrollIntoView({ block: "center" });
  }, [line, text]);
  return (
    <pre ref={element} class={numbered ? "code numbered" : "code"} tabIndex={0}>
      <code>
        {pieces.map((piece) => (
          <Piece key={piece.start} {...piece} language={language} line={line} />
        ))}
      </code>
    </pre>
  );
}
