// Reads the hunks of a unified diff, with or without its headers.
export interface Row {
  sign: " " | "+" | "-";
  text: string;
  /** In the new file, or for a removed line in the old. */
  number: number;
  /** The part that differs from the line that it replaces or is replaced by. */
  changed?: [number, number];
}

function markWords(removed: Row, added: Row): void {
  const wordsOf = (row: Row) => row.text.match(/\w+|[^]/gu) ?? [];
  const [before, after] = [wordsOf(removed), wordsOf(added)];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [start, end] = [before.slice(0, head).join(""), before.slice(before.length - tail).join("")];
  if (!(start + end).trim()) return;
  for (const row of [removed, added]) row.changed = [start.length, row.text.length - end.length];
}

function pairRows(rows: Row[]): void {
  const signs = rows.map((row) => row.sign).join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let n = index; n < index + added.length; n++) markWords(rows[n] as Row, rows[n + added.length] as Row);
  }
}

export function hunksOf(patch: string): Row[][] {
  const hunks: Row[][] = [];
  let [oldNumber, newNumber] = [0, 0];
  let rows: Row[] | undefined;
  for (const line of patch.split(/\r?\n/)) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const sign = line[0];
    if (header) {
      [oldNumber, newNumber] = [Number(header[1]), Number(header[2])];
      hunks.push((rows = []));
    } else if (line.startsWith("diff ")) {
      rows = undefined;
    } else if (sign === " " || sign === "+" || sign === "-") {
      rows?.push({ sign, text: line.slice(1), number: sign === "-" ? oldNumber : newNumber });
      if (sign !== "+") oldNumber++;
      if (sign !== "-") newNumber++;
    }
  }
  hunks.forEach(pairRows);
  return hunks;
}
