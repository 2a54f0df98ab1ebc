// Unsaved text: the daemon reads it in place of the file, and asks the editor to change it.
import * as vscode from "vscode";

import type { Connection } from "./connection";
import { splices } from "./hunks";
import { batched, keep } from "./lifetime";
import { documentAt, isFile } from "./workspace";

const largestText = 8 << 20;
/** An edit fails if the daemon's copy is behind, so only texts that are costly to send wait for further keys. */
const largestSentAtOnce = 32 << 10;

export class Buffers {
  private readonly unsaved = new Set<vscode.TextDocument>();
  private readonly behind = new Set<vscode.TextDocument>();
  private readonly flushSoon = batched(100, () => this.flush());

  constructor(private readonly daemon: Connection) {
    keep(vscode.workspace.onDidChangeTextDocument(({ document }) => this.changed(document)));
    keep(vscode.workspace.onDidOpenTextDocument((document) => this.report(document)));
    keep(vscode.workspace.onDidCloseTextDocument((document) => this.report(document)));
    keep(vscode.workspace.onDidSaveTextDocument((document) => this.saved(document)));
    daemon.onFresh(() => vscode.workspace.textDocuments.forEach((document) => this.report(document)));
    daemon.handle("_tenon/editor/replace", async ({ path, oldText, newText }) => {
      const document = documentAt(vscode.Uri.file(path));
      if (!document) return { applied: false };
      const applied = document.getText() === oldText && (await replace(document, oldText, newText));
      this.report(document);
      return { applied };
    });
  }

  flush(): void {
    for (const document of this.behind) this.report(document);
  }

  private changed(document: vscode.TextDocument): void {
    const isLarge = document.offsetAt(new vscode.Position(document.lineCount, 0)) > largestSentAtOnce;
    if (!isLarge || !document.isDirty || !this.unsaved.has(document)) return this.report(document);
    this.behind.add(document);
    this.flushSoon();
  }

  private saved(document: vscode.TextDocument): void {
    if (isFile(document.uri)) this.daemon.notify("_tenon/editor/saved", { path: document.fileName });
    this.report(document);
  }

  private report(document: vscode.TextDocument): void {
    this.behind.delete(document);
    if (!isFile(document.uri)) return;
    const path = document.fileName;
    if (document.isDirty && !document.isClosed) {
      this.unsaved.add(document);
      const text = document.getText();
      const fits = text.length <= largestText && !/\p{Surrogate}/u.test(text);
      this.daemon.notify("_tenon/editor/buffer", { path, unsaved: true, text: fits ? text : undefined });
    } else if (this.unsaved.delete(document)) {
      this.daemon.notify("_tenon/editor/buffer", { path, unsaved: false });
    }
  }
}

/** One step of the editor's undo. VS Code refuses it if the text changes meanwhile. */
function replace(document: vscode.TextDocument, before: string, after: string): Thenable<boolean> {
  const edit = new vscode.WorkspaceEdit();
  for (const { start, end, text } of splices(before, after)) {
    edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), text);
  }
  return vscode.workspace.applyEdit(edit);
}
