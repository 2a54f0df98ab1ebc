// Unified diffs, as the daemon sends them, in terms of an editor's lines. Nothing here knows VS Code.
import { applyPatch, diffLines, parsePatch, reversePatch, type StructuredPatch } from "diff";

/** Lines that were replaced at one place. `line` counts from 0, in the new text. */
export interface Change {
  line: number;
  added: number;
  removed: string[];
}

/** Replaces the characters from `start` to `end` of the old text. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const withLf = (text: string) => text.replaceAll("\r\n", "\n");

function parsed(hunks: string): StructuredPatch | undefined {
  try {
    return parsePatch(withLf(hunks).replace(/^([-+ ])\uFEFF/gm, "$1"))[0]; // An editor's text has no byte order mark.
  } catch {
    return undefined; // The daemon cuts a very large hunk short.
  }
}

function sideOf(lines: string[], sign: "+" | "-"): string[] {
  return lines.filter((line) => line[0] === sign || line[0] === " ").map((line) => line.slice(1));
}

/** The files of a git patch. Its paths are absolute and unquoted, and may hold spaces. */
export function filesOf(patch: string): { path: string; hunks: string }[] {
  const files = patch.matchAll(/^diff --git .*\n--- .*\n\+\+\+ (.*)\n((?:[-+ @\\][^\n]*\n?)*)/gm);
  return Array.from(files, ([, path = "", hunks = ""]) => ({ path, hunks }));
}

/** A file before and after a change. If it is not `whole`, the sides hold only the hunks' own lines. */
export interface Sides {
  before: string;
  after: string;
  whole: boolean;
}

/** `text` is the file without the hunks or, if they are `applied`, with them. A hidden key keeps them from fitting. */
export function sidesOf(text: string, hunks: string, applied: boolean): Sides {
  const patch = parsed(hunks);
  if (!patch) return { before: "", after: hunks, whole: false };
  const now = withLf(text);
  const other = applyPatch(now, applied ? reversePatch(patch) : patch);
  if (other !== false) return { before: applied ? other : now, after: applied ? now : other, whole: true };
  const part = (sign: "+" | "-") => patch.hunks.map((hunk) => sideOf(hunk.lines, sign).join("\n")).join("\n⋯\n");
  return { before: part("-"), after: part("+"), whole: false };
}

function nearest(wanted: string[], lines: string[], near: number): number | undefined {
  const fits = (at: number) => at >= 0 && wanted.every((line, n) => lines[at + n] === line);
  for (let distance = 0; distance <= Math.max(near, lines.length); distance++) {
    if (fits(near + distance)) return near + distance;
    if (fits(near - distance)) return near - distance;
  }
  return undefined;
}

/** The changes of applied hunks. Given the `lines` of a text that was edited since, they are looked for in that. */
export function changesOf(hunks: string, lines?: string[]): Change[] {
  return (parsed(hunks)?.hunks ?? []).flatMap((hunk) => {
    const expected = hunk.newStart - 1;
    let line = (lines && nearest(sideOf(hunk.lines, "+"), lines, expected)) ?? expected;
    const changes: Change[] = [];
    let change: Change | undefined;
    for (const text of hunk.lines) {
      if (text[0] === "\\") continue;
      if (text[0] === " ") change = undefined;
      else if (!change) changes.push((change = { line, added: 0, removed: [] }));
      if (text[0] === "-") change?.removed.push(text.slice(1));
      else line++;
      if (change && text[0] === "+") change.added++;
    }
    return changes;
  });
}

/** Small edits keep the cursor, folds and breakpoints where they are. Far too many become one. */
export function splices(before: string, after: string): Splice[] {
  const parts = diffLines(before, after, { timeout: 200 });
  if (!parts) return [{ start: 0, end: before.length, text: after }];
  const found: Splice[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const end = added ? at : at + value.length;
    const last = found.at(-1);
    if (added && last?.end === at) last.text += value;
    else if (added || removed) found.push({ start: at, end, text: added ? value : "" });
    at = end;
  }
  return found;
}
