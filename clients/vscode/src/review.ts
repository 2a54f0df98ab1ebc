// Going through pending changes: the list of files, their diffs, and the commands to move, keep and reject.
import { dirname } from "node:path";

import * as vscode from "vscode";

import type { Changes, PendingFile, Target } from "./changes";
import { type Texts, activeEditor, lineRange, schemes, textOf } from "./editors";
import { changesOf, sidesOf } from "./hunks";
import { addCommands, complain, keep, watch } from "./lifetime";
import { type Placed, hunksIn } from "./marks";
import { count, nameOf } from "./workspace";

/** A command comes from an editor's title, from the list or a lens, or from a key. */
type Source = vscode.Uri | Target | undefined;

const hunksOf = (file: PendingFile) => file.hunks.map(({ text }) => text).join("");
const keyOf = (file: PendingFile) => `changes/${file.sessionId}${file.path}`;
const contextLines = 3;

export class Review implements vscode.TreeDataProvider<Target> {
  private readonly listChanges = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeTreeData = this.listChanges.event;
  private readonly compared = new Set<string>();

  constructor(
    private readonly changes: Changes,
    private readonly texts: Texts,
  ) {
    keep(vscode.window.registerTreeDataProvider("tenon.changes", this));
    watch(() => this.update(changes.files.value));
    addCommands({
      keepHunk: (target?: Target) => this.onHunk(target, (targets) => changes.keep(targets)),
      rejectHunk: (target?: Target) => this.onHunk(target, (targets) => changes.reject(targets)),
      keepFile: (source: Source) => changes.keep(this.filesOf(source)),
      rejectFile: (source: Source) => this.rejectFiles(this.filesOf(source)),
      keepAll: () => changes.keep(this.getChildren()),
      rejectAll: () => this.rejectFiles(this.getChildren()),
      redo: () => changes.redo(),
      nextHunk: () => this.move(1),
      previousHunk: () => this.move(-1),
      compare: (source: Source) => this.compare(source),
    });
  }

  getChildren(): Target[] {
    return this.changes.files.value.map((file) => ({ file }));
  }

  getTreeItem(target: Target): vscode.TreeItem {
    const { file } = target;
    const changes = changesOf(hunksOf(file));
    const added = changes.reduce((sum, change) => sum + change.added, 0);
    const removed = changes.reduce((sum, change) => sum + change.removed.length, 0);
    const size = !file.newMode ? "deleted" : !file.oldMode ? "new" : file.hidden ? "" : `+${added} −${removed}`;
    const path = vscode.workspace.asRelativePath(file.uri);
    const item = new vscode.TreeItem(file.uri);
    item.id = keyOf(file);
    item.description = [size, dirname(path)].filter((part) => part && part !== ".").join("  ");
    item.tooltip = [path, file.hidden, file.uncertain, file.conflict].filter(Boolean).join("\n");
    item.command = file.newMode
      ? {
          title: "Open",
          command: "vscode.open",
          arguments: [file.uri, { selection: lineRange(changes[0]?.line ?? 0) }],
        }
      : { title: "Compare", command: "tenon.compare", arguments: [target] };
    return item;
  }

  /** All of a session's files in one editor. */
  async showSession(sessionId: string): Promise<void> {
    await this.changes.refresh(sessionId);
    const files = this.changes.files.value.filter((file) => file.sessionId === sessionId);
    if (files.length === 0) return void vscode.window.showInformationMessage("This session has no pending changes.");
    const rows = await Promise.all(files.map(async (file) => [file.uri, ...(await this.sides(file))]));
    await vscode.commands.executeCommand("vscode.changes", "tenon's changes", rows);
  }

  private async compare(source: Source): Promise<void> {
    const file = this.filesOf(source)[0]?.file;
    if (!file) return;
    if (file.hidden) throw new Error(`The changes in ${nameOf(file.uri)} cannot be shown: ${file.hidden}.`);
    const selection = source && "first" in source ? lineRange((source as Placed).first) : undefined;
    const title = `${nameOf(file.uri)} (tenon's changes)`;
    await vscode.commands.executeCommand("vscode.diff", ...(await this.sides(file)), title, { selection });
  }

  /** The right side is the file itself where it can be, so that it can be edited there. */
  private async sides(file: PendingFile): Promise<[vscode.Uri, vscode.Uri]> {
    this.compared.add(keyOf(file));
    const sides = sidesOf(file.newMode ? await textOf(file.uri) : "", hunksOf(file), true);
    const [before, after] = this.texts.pair(schemes.text, file.uri, keyOf(file), sides);
    return [before, sides.whole && file.newMode ? file.uri : after];
  }

  private update(files: PendingFile[]): void {
    this.listChanges.fire();
    const pending = new Map(files.map((file) => [keyOf(file), file]));
    for (const key of this.compared) {
      const file = pending.get(key);
      if (!file) this.compared.delete(key);
      (file ? this.rebase(file) : this.texts.close((each) => each === key)).catch(complain);
    }
  }

  /** A kept hunk leaves an open diff. */
  private async rebase(file: PendingFile): Promise<void> {
    const { before, whole } = sidesOf(await textOf(file.uri), hunksOf(file), true);
    if (whole) this.texts.put(schemes.text, file.uri, `${keyOf(file)}/before`, before);
  }

  private filesOf(source: Source): Target[] {
    if (source && "file" in source) return [{ file: source.file }];
    const uri = source ?? activeEditor().document.uri;
    return this.changes.at(vscode.Uri.file(uri.fsPath)).map((file) => ({ file }));
  }

  private async rejectFiles(targets: Target[]): Promise<void> {
    if (!(await this.changes.reject(targets))) return;
    const message = `Rejected tenon's changes in ${count(targets.length, "file")}.`;
    void vscode.window
      .showInformationMessage(message, "Bring Back")
      .then((chosen) => chosen && vscode.commands.executeCommand("tenon.redo"));
  }

  /** A key means the hunk at the cursor. */
  private async onHunk(target: Target | undefined, act: (targets: Target[]) => Promise<unknown>): Promise<unknown> {
    if (target) return act([target]);
    const { document, selection } = activeEditor();
    const { line } = selection.active;
    const isNear = ({ first, last }: Placed) => line >= first - contextLines && line <= last + contextLines;
    const hunk = hunksIn(this.changes, document).find(isNear);
    if (!hunk) throw new Error("There is no change at the cursor.");
    return act([hunk]);
  }

  /** Through all files, and round again. */
  private async move(step: 1 | -1): Promise<void> {
    const inOrder = <Item>(items: Item[]) => (step > 0 ? items : items.toReversed());
    const editor = vscode.window.activeTextEditor;
    if (editor) {
      const isBeyond = ({ first }: Placed) => (first - editor.selection.active.line) * step > 0;
      const hunk = inOrder(hunksIn(this.changes, editor.document)).find(isBeyond);
      if (hunk) return goTo(editor, hunk);
    }
    const files = inOrder(this.changes.files.value.filter((file) => file.newMode && file.hunks.length > 0));
    const here = files.findLastIndex((file) => editor && this.changes.at(editor.document.uri).includes(file));
    const next = files[(here + 1) % files.length];
    if (!next) return;
    const opened = await vscode.window.showTextDocument(next.uri);
    const [hunk] = inOrder(hunksIn(this.changes, opened.document));
    if (hunk) goTo(opened, hunk);
  }
}

function goTo(editor: vscode.TextEditor, { first, last }: Placed): void {
  editor.selection = new vscode.Selection(first, 0, first, 0);
  editor.revealRange(new vscode.Range(first, 0, last, 0), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
