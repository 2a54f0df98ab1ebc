// The pending changes of this workspace's sessions, as the daemon reviews them, and keeping or rejecting them.
import { computed, signal } from "@preact/signals";
import * as vscode from "vscode";

import type { ChangedFile, FileRemark } from "../../web/src/protocol";
import type { Connection } from "./connection";
import { batched, keep, watch } from "./lifetime";
import type { Sessions } from "./sessions";
import { documentAt, folderFor, folders, isFile, nameOf, realPath, setContext, uriOf } from "./workspace";

export interface PendingFile extends ChangedFile {
  sessionId: string;
  uri: vscode.Uri;
}

/** A whole file, or one hunk of it. */
export interface Target {
  file: PendingFile;
  hunk?: string;
}

export class Changes {
  private readonly bySession = signal<ReadonlyMap<string, PendingFile[]>>(new Map());
  readonly files = computed(() => [...this.bySession.value.values()].flat().sort((a, b) => (a.path < b.path ? -1 : 1)));

  private readonly stale = new Set<string>();
  private readonly refreshSoon = batched(50, () => this.stale.forEach((id) => void this.refresh(id)));
  private readonly latest = new Map<string, Promise<unknown>>();
  private lastRejected: string[] = [];

  constructor(
    private readonly daemon: Connection,
    sessions: Sessions,
  ) {
    daemon.on("_tenon/changes/updated", ({ sessionId }) => {
      if (sessions.known.value.has(sessionId) || this.latest.has(sessionId)) this.spoil(sessionId);
    });
    daemon.on("_tenon/sessions/deleted", ({ sessionId }) => this.latest.has(sessionId) && this.spoil(sessionId));
    daemon.onFresh(() => void this.findLatest().catch(() => {})); // The next connection tries again.
    watch(() => sessions.chat.value?.tabs.forEach((id) => this.latest.has(id) || this.spoil(id)));
    // A text without unsaved changes has been saved or reloaded, so the lines of its hunks may have moved.
    const changed = (document: vscode.TextDocument) => {
      if (!document.isDirty) for (const { sessionId } of this.at(document.uri)) this.spoil(sessionId);
    };
    keep(vscode.workspace.onDidChangeTextDocument(({ document }) => changed(document)));
    keep(vscode.workspace.onDidOpenTextDocument(changed));
    keep(vscode.window.onDidChangeVisibleTextEditors(() => this.setContexts()));
    watch(() => this.setContexts());
  }

  /** Several, if several sessions have changed it. */
  at(uri: vscode.Uri): PendingFile[] {
    const files = this.files.value;
    if (files.length === 0 || !isFile(uri)) return [];
    const real = realPath(uri.fsPath);
    return files.filter((file) => file.path === real || file.uri.fsPath === uri.fsPath);
  }

  async refresh(sessionId: string): Promise<void> {
    this.stale.delete(sessionId);
    const review = this.review(sessionId).catch(() => []);
    this.latest.set(sessionId, review);
    const files = await review;
    if (this.latest.get(sessionId) === review)
      this.bySession.value = new Map(this.bySession.value).set(sessionId, files);
  }

  async keep(targets: Target[]): Promise<void> {
    await this.forEachSession(targets, (selection) => this.daemon.call("_tenon/changes/keep", selection));
  }

  /** Returns whether anything was taken back. */
  async reject(targets: Target[]): Promise<boolean> {
    if (!(await saveFirst(targets))) return false;
    const rejected: string[] = [];
    await this.forEachSession(targets, async (selection) => {
      if (await this.revert("_tenon/changes/undo", selection)) rejected.push(selection.sessionId);
    });
    if (rejected.length > 0) this.noteRejected(rejected);
    return rejected.length > 0;
  }

  async redo(): Promise<void> {
    for (const sessionId of this.lastRejected.toReversed()) await this.revert("_tenon/changes/redo", { sessionId });
    this.noteRejected([]);
  }

  /** A very large review leaves out some files' hunks. Those of open files are asked for singly. */
  private async review(sessionId: string): Promise<PendingFile[]> {
    const ask = async (paths?: string[]) =>
      (await this.daemon.call("_tenon/changes/review", { sessionId, paths })).files;
    const complete = async (file: ChangedFile) => {
      const uri = uriOf(file.path);
      const [alone = file] = file.hidden && documentAt(uri) ? await ask([file.path]) : [];
      return { ...alone, sessionId, uri };
    };
    return Promise.all((await ask()).map(complete));
  }

  /** A file in view may be a changed one under another name, by way of a link. */
  private setContexts(): void {
    const inView = vscode.window.visibleTextEditors.map(({ document }) => document.uri);
    const changed = [...this.files.value.map(({ uri }) => uri), ...inView.filter((uri) => this.at(uri).length > 0)];
    setContext("hasChanges", changed.length > 0);
    setContext(
      "changedFiles",
      changed.map(({ fsPath }) => fsPath),
    );
  }

  private noteRejected(sessions: string[]): void {
    this.lastRejected = sessions;
    setContext("canRedo", sessions.length > 0);
  }

  private spoil(sessionId: string): void {
    this.stale.add(sessionId);
    this.refreshSoon();
  }

  private async findLatest(): Promise<void> {
    for (const id of this.latest.keys()) this.spoil(id);
    for (const folder of folders()) {
      const { sessions } = await this.daemon.call("_tenon/changes/find", { cwd: folderFor(folder) });
      for (const { sessionId } of sessions) this.spoil(sessionId);
    }
  }

  /** The session that came last goes first, as its changes may lie on top of another's. */
  private async forEachSession(targets: Target[], act: (selection: Selection) => Promise<unknown>): Promise<void> {
    for (const sessionId of [...this.bySession.value.keys()].reverse()) {
      const own = targets.filter(({ file }) => file.sessionId === sessionId);
      if (own.length === 0) continue;
      const paths = own.flatMap(({ file, hunk }) => (hunk ? [] : [file.path]));
      await act({ sessionId, paths, ids: own.flatMap(({ hunk }) => hunk ?? []) }).finally(() =>
        this.refresh(sessionId),
      );
    }
  }

  private async revert(method: "_tenon/changes/undo" | "_tenon/changes/redo", selection: Selection): Promise<boolean> {
    const tried = await this.daemon.call(method, selection);
    if (!tried.stopped) return tried.applied;
    const uncertain = await decide("These changes may not be tenon's.", tried.uncertain, {
      "Leave Them": "leave",
      "Include Them": "include",
    } as const);
    if (uncertain === null) return false;
    const conflicts = await decide("Later edits are in the way.", tried.conflicts, {
      "Keep Later Edits": "keep",
      "Overwrite Them": "overwrite",
    } as const);
    if (conflicts === null) return false;
    return (await this.daemon.call(method, { ...selection, uncertain, conflicts })).applied;
  }
}

interface Selection {
  sessionId: string;
  paths?: string[];
  ids?: string[];
}

/** Undefined if there is nothing to decide, and null if the user cancels. */
async function decide<Choice>(message: string, remarks: FileRemark[], choices: Record<string, Choice>) {
  if (remarks.length === 0) return undefined;
  const detail = remarks.map(({ path, reason }) => `${vscode.workspace.asRelativePath(path)}: ${reason}`).join("\n");
  const chosen = await vscode.window.showWarningMessage(message, { modal: true, detail }, ...Object.keys(choices));
  return chosen ? choices[chosen] : null;
}

/** The daemon takes changes back on disk, where it can keep the user's edits only if they are there too. */
async function saveFirst(targets: Target[]): Promise<boolean> {
  const paths = new Set(targets.map(({ file }) => file.path));
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && isFile(uri) && paths.has(realPath(uri.fsPath)),
  );
  if (unsaved.length === 0) return true;
  const message = `Save ${unsaved.map(({ uri }) => nameOf(uri)).join(", ")} first?`;
  const detail = "Your own edits stay when tenon's are taken back.";
  if (!(await vscode.window.showWarningMessage(message, { modal: true, detail }, "Save and Reject"))) return false;
  return (await Promise.all(unsaved.map(async (document) => document.save()))).every(Boolean);
}
