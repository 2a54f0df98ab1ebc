// Markdown is drawn from its tokens and never becomes HTML, so nothing in it can run or load.
import "../styles/markdown.css";

import { signal } from "@preact/signals";
import { TextCursorInput } from "lucide";
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useContext, useMemo } from "preact/hooks";

import { strings } from "../strings";
import { Code } from "./code";
import { Diagram } from "./diagram";
import { IconButton } from "./icon";
import { placeInCode, placeOfLink } from "./places";
import { pure } from "./pure";
import { CopyButton, PathLink, Surroundings } from "./surroundings";

const decoded = (text: string) =>
  text.replace(/&#?\w{1,32};/g, (entity) => {
    return new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent ?? entity;
  });

function Link({ href, children }: { href: string; children: ComponentChildren }) {
  const around = useContext(Surroundings);
  const place = placeOfLink(href);
  if (place) return <PathLink {...place}>{children}</PathLink>;
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <>{children}</>;
  const open = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    around.openLink(href);
  };
  return (
    <a href={href} title={href} rel="noreferrer" onClick={open}>
      {children}
    </a>
  );
}

function Fence({ token }: { token: Tokens.Code }) {
  const around = useContext(Surroundings);
  const language = /^[\w+#-]*/.exec(token.lang ?? "")?.[0].toLowerCase() ?? "";
  const code = <Code text={token.text} language={language} />;
  const isClosed = /\n\s*(```+|~~~+)\s*$/.test(token.raw);
  return (
    <div class="fence">
      <div class="row">
        <span class="grow clip small dim">{token.lang}</span>
        {around.insert && (
          <IconButton icon={TextCursorInput} label={strings.insert} onClick={() => around.insert?.(token.text)} />
        )}
        <CopyButton text={token.text} label={strings.copyCode} />
      </div>
      {language === "mermaid" && isClosed ? <Diagram source={token.text}>{code}</Diagram> : code}
    </div>
  );
}

function Table({ token }: { token: Tokens.Table }) {
  const cells = (row: Tokens.TableCell[]) =>
    row.map((cell) => h(cell.header ? "th" : "td", { style: { textAlign: cell.align } }, drawAll(cell.tokens)));
  return (
    <div class="markdown-table" tabIndex={0}>
      <table>
        <thead>
          <tr>{cells(token.header)}</tr>
        </thead>
        <tbody>
          {token.rows.map((row) => (
            <tr>{cells(row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const drawAll = (tokens: Token[]) => (tokens as MarkedToken[]).map(draw);

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading": // Below the headings of the page and the message.
      return h(`h${Math.min(token.depth + 2, 6)}`, null, drawAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, drawAll(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "list":
      return token.ordered ? <ol start={token.start || 0}>{drawAll(token.items)}</ol> : <ul>{drawAll(token.items)}</ul>;
    case "list_item":
      return <li>{drawAll(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" disabled checked={token.checked} aria-label={strings.done} />;
    case "table":
      return <Table token={token} />;
    case "code":
      return <Fence token={token} />;
    case "codespan": {
      const [place, code] = [placeInCode(token.text), <code>{token.text}</code>];
      return place ? <PathLink {...place}>{code}</PathLink> : code;
    }
    case "link":
      return (
        <Link href={token.autolink ? token.href : decoded(token.href)}>
          {token.autolink ? token.text : drawAll(token.tokens)}
        </Link>
      );
    case "image":
      return <Link href={decoded(token.href)}>{strings.image(token.text)}</Link>;
    case "html":
      if (/^<br ?\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    case "text":
      return token.tokens ? drawAll(token.tokens) : decoded(token.text);
    case "escape":
      return token.text;
  }
}

const Block = pure(({ token }: { token: MarkedToken }) => draw(token));

const parser = signal<typeof import("./blocks") | "failed" | undefined>(undefined);
let loading: Promise<unknown> | undefined;

/** Starts to load the parser, which an empty chat does without. Gives whether Markdown can be drawn yet. */
export function prepareMarkdown(): boolean {
  loading ??= import("./blocks").catch(() => "failed" as const).then((loaded) => (parser.value = loaded));
  return parser.value !== undefined;
}

export function Markdown({ text }: { text: string }) {
  const loaded = prepareMarkdown() && parser.value;
  const blocks = useMemo(() => (typeof loaded === "object" ? new loaded.Blocks() : undefined), [loaded]);
  const tokens = useMemo(() => blocks?.of(text) ?? [], [blocks, text]);
  return (
    <div class="markdown">
      {loaded === "failed" && <p class="verbatim">{text}</p>}
      {tokens.map((token) => token.type !== "space" && <Block token={token} />)}
    </div>
  );
}
