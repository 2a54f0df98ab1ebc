// Where the current line could have gone another way.
import type { BranchInfo } from "../../protocol";

export interface Fork {
  /** The last entry that all its ways share. */
  after: number;
  /** Branches, oldest first. */
  ways: number[];
  taken: number;
}

export function forksOf(branches: BranchInfo[]): Fork[] {
  // The current branch and those that it comes from, each with the entry at which the line leaves it.
  const leaves = new Map<number, number>();
  let [branch, end] = [branches.find((each) => each.current), Infinity];
  while (branch && !leaves.has(branch.id)) {
    const { id, parent, from } = branch;
    leaves.set(id, end);
    [branch, end] = [branches.find((each) => each.id === parent), from];
  }

  const forks = new Map<number, Fork>();
  for (const { id, parent, from, deleted } of branches) {
    if ((deleted && !leaves.has(id)) || (parent > 0 && from > (leaves.get(parent) ?? -1))) continue;
    const fork = forks.get(from) ?? { after: from, ways: parent > 0 ? [parent] : [], taken: parent };
    fork.ways.push(id);
    if (leaves.has(id)) fork.taken = id;
    forks.set(from, fork);
  }
  return [...forks.values()].filter((fork) => fork.ways.length > 1);
}
