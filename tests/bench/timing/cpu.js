// The CPU time of trees of processes, from /proc.
import fs from "node:fs";

const tickMs = 10;

function unlessGone(read, otherwise) {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

const textOf = (path) => unlessGone(() => fs.readFileSync(path, "utf8"), "");

// In milliseconds, for each process of the tree.
function sample(pid, found = new Map()) {
  const fields = textOf(`/proc/${pid}/stat`).split(") ").at(-1).split(" ");
  const ticks = (at) => (Number(fields[at] ?? 0) + Number(fields[at + 1] ?? 0)) * tickMs;
  const threads = new Map();
  found.set(pid, { own: ticks(11), reaped: ticks(13), threads });
  for (const thread of unlessGone(() => fs.readdirSync(`/proc/${pid}/task`), [])) {
    const folder = `/proc/${pid}/task/${thread}`;
    threads.set(thread, Number(textOf(`${folder}/schedstat`).split(" ")[0]) / 1e6);
    for (const child of textOf(`${folder}/children`).match(/\d+/g) ?? []) sample(Number(child), found);
  }
  return found;
}

// Gives a function that tells what `root` and its descendants have used since. This process's own work is left out.
export function cpuClock(root) {
  const start = sample(root);
  return () => {
    let total = 0;
    for (const [pid, now] of sample(root)) {
      const before = start.get(pid) ?? { own: 0, reaped: 0, threads: new Map() };
      let exact = 0;
      for (const [thread, ms] of now.threads) exact += Math.max(ms - (before.threads.get(thread) ?? 0), 0);
      // Only the coarse count has the threads that have ended.
      const own = Math.max(exact, now.own - before.own - 2 * tickMs);
      total += (pid === process.pid ? 0 : own) + now.reaped - before.reaped;
    }
    return total;
  };
}
