// The project's folders, with the keys of a tree view.
import { ChevronRight, Ellipsis, File } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";

import type { FolderEntry } from "../../../protocol";
import { Code, failedWith, messageOf } from "../../../rpc";
import { Icon } from "../../../ui/icon";
import { daemon } from "../../connection";
import { Problem } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { go } from "../../route";
import { words } from "../strings";

const pageSize = 500;

/** The open folders, and how many entries each shows. The root's path is empty. */
type Opened = Map<string, number>;
/** A folder's entries, or why it cannot be read. */
type Listings = Map<string, FolderEntry[] | string>;

interface Row {
  path: string;
  name: string;
  kind: "file" | "folder" | "more";
  parent: string;
  level: number;
}

function rowsOf(listings: Listings, opened: Opened, parent = "", level = 1): Row[] {
  const entries = listings.get(parent);
  const most = opened.get(parent);
  if (!most || typeof entries !== "object") return [];
  const rows = entries.slice(0, most).flatMap(({ name, folder }): Row[] => {
    const path = parent ? `${parent}/${name}` : name;
    return [
      { path, name, kind: folder ? "folder" : "file", parent, level },
      ...rowsOf(listings, opened, path, level + 1),
    ];
  });
  const left = entries.length - most;
  return left > 0 ? [...rows, { path: `${parent}/`, name: words.more(left), kind: "more", parent, level }] : rows;
}

async function list(cwd: string, paths: string[]): Promise<Listings> {
  const entriesOf = (path: string) =>
    daemon.call("_tenon/files/list", { cwd, path }).then(
      ({ entries }) => entries,
      (error: Error) => (failedWith(error, Code.lost) ? Promise.reject(error) : messageOf(error)),
    );
  return new Map(await Promise.all(paths.map(async (path) => [path, await entriesOf(path)] as const)));
}

const foldersAbove = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

// The tree is as it was left when the user comes back to the page.
const openedIn = new Map<string, Opened>();

export function Tree({ cwd, selected = "" }: { cwd: string; selected?: string }) {
  const [opened, setOpened] = useState(openedIn.get(cwd) ?? new Map([["", pageSize]]));
  openedIn.set(cwd, opened);
  const { data } = useQuery(() => list(cwd, [...opened.keys()]), [opened], ["_tenon/changes/updated"]);
  const rows = data ? rowsOf(data, opened) : [];
  const [focused, setFocused] = useState(selected);
  const at = Math.max(
    0,
    rows.findIndex((row) => row.path === focused),
  );
  const tree = useRef<HTMLDivElement>(null);
  const elementAt = (index: number) => tree.current?.children[index] as HTMLElement | undefined;

  useEffect(() => {
    if (!selected || selected.startsWith("/")) return;
    setOpened((before) => new Map([...foldersAbove(selected).map((path) => [path, pageSize] as const), ...before]));
    setFocused(selected);
  }, [selected]);
  const selectedAt = rows.findIndex((row) => row.path === selected);
  useEffect(() => void elementAt(selectedAt)?.scrollIntoView({ block: "nearest" }), [selected, selectedAt < 0]);

  function activate({ kind, path, parent }: Row) {
    if (kind === "file") return go("files", { path });
    const next = new Map(opened);
    if (kind === "more") next.set(parent, (opened.get(parent) ?? 0) + pageSize);
    else if (!next.delete(path)) next.set(path, pageSize);
    setOpened(next);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const focus = (index: number) => elementAt(index)?.focus();
    const focusOn = (wanted: (row: Row) => boolean) => {
      const next = rows.findIndex((each, n) => n > at && wanted(each));
      focus(next < 0 ? rows.findIndex(wanted) : next);
    };
    const isOpen = opened.has(row.path);
    const keys: Partial<Record<string, () => unknown>> = {
      ArrowDown: () => focus(at + 1),
      ArrowUp: () => focus(at - 1),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      ArrowRight: () =>
        isOpen ? focusOn(({ parent }) => parent === row.path) : row.kind === "folder" && activate(row),
      ArrowLeft: () => (isOpen ? activate(row) : focusOn(({ path }) => path === row.parent)),
      Enter: () => activate(row),
      " ": () => activate(row),
    };
    const byLetter = () => focusOn(({ name }) => name.toLowerCase().startsWith(event.key.toLowerCase()));
    const action = keys[event.key] ?? (event.key.length === 1 ? byLetter : undefined);
    if (!action) return;
    event.preventDefault();
    action();
  }

  const problemOf = (path: string) => [data?.get(path)].find((listing) => typeof listing === "string");
  if (data && rows.length === 0) return <Problem of={problemOf("") ?? words.files.emptyFolder} />;
  return (
    <div ref={tree} class="explorer-tree" role="tree" aria-label={words.pages.files} onKeyDown={onKeyDown}>
      {rows.map((row, n) => (
        <div
          key={row.path}
          class="row"
          style={{ "--level": row.level }}
          role="treeitem"
          tabIndex={n === at ? 0 : -1}
          aria-level={row.level}
          aria-selected={row.path === selected}
          aria-expanded={row.kind === "folder" ? opened.has(row.path) : undefined}
          onFocus={() => setFocused(row.path)}
          onClick={() => activate(row)}
        >
          <Icon of={{ file: File, folder: ChevronRight, more: Ellipsis }[row.kind]} class="dim" />
          <span class="clip">{row.name}</span>
          {problemOf(row.path) && <span class="clip grow bad small">{problemOf(row.path)}</span>}
        </div>
      ))}
    </div>
  );
}
