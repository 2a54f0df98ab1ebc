// Finds the places in files that text refers to.
export interface Place {
  path: string;
  line?: number;
}

function place(text: string): Place {
  const [, path = text, line] = /^(.*?)(?::|#L)(\d+)(?:[-:]L?\d*)?$/.exec(text) ?? [];
  return { path, line: line ? Number(line) : undefined };
}

const usualEnding =
  /\.(c|cc|cpp|h|hpp|cs|css|go|html|java|jsx?|json|kt|lua|md|mjs|php|py|rb|rs|sh|sql|swift|toml|tsx?|txt|ya?ml)$/;

/** `a.b` is more often a member than a file, so a bare name needs a line or a usual ending. */
export function placeInCode(text: string): Place | undefined {
  if (text.length > 300) return undefined;
  const found = place(text);
  if (!/^[\p{L}\d_./@+-]+\.[a-z]\w*$/iu.test(found.path)) return undefined;
  return found.path.includes("/") || found.line || usualEnding.test(found.path) ? found : undefined;
}

export function placeOfLink(href: string): Place | undefined {
  try {
    const found = place(decodeURIComponent(href.replace(/^file:\/\/(?=\/)/i, "")));
    return /^([a-z][\w+.-]*:|\/\/|#|$)/i.test(found.path) ? undefined : found;
  } catch {
    return undefined;
  }
}

/** A program's output in pieces, of which those like `src/a.c:12` have a place. */
export function withPlaces(text: string): { text: string; place?: Place }[] {
  return text
    .split(/(?<![\w./:@-])([\w./@-]{1,200}\.[a-z]\w{0,9}:\d+)/i)
    .map((part, n) => ({ text: part, place: n % 2 ? place(part) : undefined }));
}
