// Tells the daemon what the user is looking at: the selection, the open files and their problems.
import { signal } from "@preact/signals";
import * as vscode from "vscode";

import type { Chip } from "../../web/src/host";
import { Buffers } from "./buffers";
import { placeChip } from "./chips";
import type { Connection } from "./connection";
import type { Unasked } from "./editors";
import { batched, keep } from "./lifetime";
import { isFile, linesOf, settings, tabs } from "./workspace";

const limits = { openFiles: 400, selection: 64 << 10, diagnostics: 100 };
const severities: readonly ("error" | "warning")[] = ["error", "warning"];

const isShared = () => settings().get("shareEditorState", true);
const wellFormed = (text: string) => Buffer.from(text).toString();

export class EditorState {
  /** The active file or selection, while it is shared. */
  readonly chips = signal<Chip[]>([]);

  private readonly buffers: Buffers;
  private editor?: vscode.TextEditor;
  private withheld = false;
  private lastView = "";
  private readonly undiagnosed = new Map<string, vscode.Uri>();

  constructor(
    private readonly daemon: Connection,
    private readonly unasked: Unasked,
  ) {
    this.buffers = new Buffers(daemon);
    const soon = batched(150, () => this.send());
    const moved = () => {
      this.withheld = false;
      soon();
    };
    const diagnose = (uris: readonly vscode.Uri[]) => {
      for (const uri of uris.filter(isFile)) this.undiagnosed.set(uri.fsPath, uri);
      soon();
    };
    const afresh = () => {
      this.lastView = "";
      diagnose(vscode.languages.getDiagnostics().map(([uri]) => uri));
    };
    keep(vscode.window.onDidChangeActiveTextEditor(moved));
    keep(vscode.window.onDidChangeTextEditorSelection(({ kind }) => (kind ? moved() : soon())));
    keep(vscode.window.tabGroups.onDidChangeTabs(soon));
    keep(vscode.languages.onDidChangeDiagnostics(({ uris }) => diagnose(uris)));
    keep(vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tenon") && afresh()));
    daemon.onFresh(afresh);
  }

  /** Leaves out the active file and selection, until the user moves on. */
  withhold(): void {
    this.withheld = true;
    this.send();
  }

  /** When this is done, a prompt on any connection meets the editor as it is now. */
  async beforePrompt(): Promise<void> {
    this.unasked.attended();
    await this.daemon.settled();
    this.buffers.flush();
    this.send();
    // Of several editors on a session, the one that sent a view last counts.
    await this.daemon.call("_tenon/editor/view", this.view());
  }

  private send(): void {
    for (const [path, uri] of this.undiagnosed) {
      this.daemon.notify("_tenon/editor/diagnostics", { path, diagnostics: isShared() ? diagnosticsOf(uri) : [] });
    }
    this.undiagnosed.clear();
    const view = this.view();
    const text = JSON.stringify(view);
    if (text === this.lastView) return;
    this.lastView = text;
    this.daemon.notify("_tenon/editor/view", view);
    const editor = this.sharedEditor();
    this.chips.value = editor ? [{ ...placeChip(editor.document.uri, editor.selection), id: "editor" }] : [];
  }

  /** A diff or the output panel may have the focus while the file stays in view. */
  private sharedEditor(): vscode.TextEditor | undefined {
    const { activeTextEditor: active, visibleTextEditors: visible } = vscode.window;
    this.editor = active && isFile(active.document.uri) ? active : visible.find((each) => each === this.editor);
    return isShared() && !this.withheld ? this.editor : undefined;
  }

  private view() {
    const open = tabs().flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : []));
    const paths = isShared() ? [...new Set(open.filter(isFile).map((uri) => uri.fsPath))] : [];
    const openFiles = paths.slice(0, limits.openFiles);
    const editor = this.sharedEditor();
    if (!editor) return { openFiles };
    const { document, selection } = editor;
    const activeFile = document.fileName;
    if (selection.isEmpty) return { openFiles, activeFile };
    const text = wellFormed(document.getText(selection).slice(0, limits.selection));
    return { openFiles, activeFile, selection: { path: activeFile, ...linesOf(selection), text } };
  }
}

function diagnosticsOf(uri: vscode.Uri) {
  return [...vscode.languages.getDiagnostics(uri)]
    .sort((a, b) => a.severity - b.severity)
    .slice(0, limits.diagnostics)
    .flatMap(({ range, severity: level, message }) => {
      const severity = severities[level];
      return severity ? [{ line: range.start.line + 1, severity, message: wellFormed(message) }] : [];
    });
}
