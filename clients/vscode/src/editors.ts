// Opening things in editors.
import { readFile } from "node:fs/promises";

import * as vscode from "vscode";

import type { Sides } from "./hunks";
import { keep } from "./lifetime";
import { documentAt, tabs, uriOf } from "./workspace";

export const lineRange = (line: number) => new vscode.Range(line, 0, line, 0);

/** Lines count from 1. */
export async function openPath(path: string, line?: number): Promise<void> {
  const uri = uriOf(path);
  const found = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  if (!found) throw new Error(`There is no file ${path}.`);
  if (found.type & vscode.FileType.Directory) return vscode.commands.executeCommand("revealInExplorer", uri);
  await vscode.commands.executeCommand("vscode.open", uri, { selection: line ? lineRange(line - 1) : undefined });
}

export async function openLink(url: string): Promise<void> {
  if (/^(https?|mailto):/i.test(url)) await vscode.env.openExternal(vscode.Uri.parse(url, true));
}

export function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a file first.");
  return editor;
}

export async function insert(text: string): Promise<void> {
  const editor = activeEditor();
  await editor.edit((edit) => edit.replace(editor.selection, text));
  await vscode.window.showTextDocument(editor.document, editor.viewColumn);
}

/** The unsaved text, or else the disk's, which a document may be an edit behind. Empty if there is no such text. */
export async function textOf(uri: vscode.Uri): Promise<string> {
  const document = documentAt(uri);
  if (document?.isDirty) return document.getText();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(uri.fsPath));
  } catch {
    // VS Code may know its encoding.
    const decoded = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    return decoded?.getText() ?? "";
  }
}

/** For what opens unasked: it never takes the focus, nor the place of a file that the user is working in. */
export class Unasked {
  private isWorking = false;

  constructor() {
    keep(
      vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
        this.isWorking ||= kind === vscode.TextEditorSelectionChangeKind.Keyboard && !isOurs(textEditor.document.uri);
      }),
    );
  }

  /** The user has sent a prompt or answered a question. */
  attended(): void {
    this.isWorking = false;
  }

  get options(): vscode.TextDocumentShowOptions {
    return { preserveFocus: true, viewColumn: this.isWorking ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active };
  }
}

export const schemes = { proposed: "tenon-proposed", text: "tenon-text" };
const isOurs = ({ scheme }: vscode.Uri) => Object.values(schemes).includes(scheme);

/** Read-only texts for the sides of diffs. Each belongs to a key, and has its file's name and so its language. */
export class Texts implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changes = keep(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.changes.event;

  constructor() {
    for (const scheme of Object.values(schemes))
      keep(vscode.workspace.registerTextDocumentContentProvider(scheme, this));
    keep(vscode.workspace.onDidCloseTextDocument(({ uri }) => this.forget(uri)));
    void this.close(() => true); // Those that the last window left have no text any more.
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "";
  }

  put(scheme: string, file: vscode.Uri, key: string, text: string): vscode.Uri {
    const uri = file.with({ scheme, query: key });
    this.texts.set(uri.toString(), text);
    this.changes.fire(uri);
    return uri;
  }

  pair(scheme: string, file: vscode.Uri, key: string, { before, after }: Sides): [vscode.Uri, vscode.Uri] {
    return [this.put(schemes.text, file, `${key}/before`, before), this.put(scheme, file, key, after)];
  }

  /** Closes the diffs whose left side is one of these texts, and has such a key. */
  async close(hasKey: (key: string) => boolean): Promise<void> {
    const open = tabs().filter(
      ({ input, isDirty }) =>
        input instanceof vscode.TabInputTextDiff &&
        input.original.scheme === schemes.text &&
        hasKey(input.original.query.replace(/\/before$/, "")) &&
        !isDirty,
    );
    if (open.length > 0) await vscode.window.tabGroups.close(open, true).then(undefined, () => {});
  }

  /** A document also closes, and opens again, when its language changes. */
  private forget(uri: vscode.Uri): void {
    if (isOurs(uri)) setImmediate(() => documentAt(uri) ?? this.texts.delete(uri.toString()));
  }
}
