// Has VS Code watch every file in view, as its own watcher passes over `files.watcherExclude`.
// It then reloads a changed file itself. Its revert command would need the focus, and could drop a key press.
import * as vscode from "vscode";

import { keep } from "./lifetime";
import { isFile } from "./workspace";

/** VS Code adds a watcher for it only where the workspace has excluded paths. */
const watcherOf = (uri: vscode.Uri) => vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(uri, "*"));

export function addReloading(): void {
  const watchers = new Map<vscode.TextDocument, vscode.Disposable>();

  function watchOnly(editors: readonly vscode.TextEditor[]): void {
    const inView = editors.map(({ document }) => document).filter(({ uri }) => isFile(uri));
    for (const [document, watcher] of watchers) {
      if (inView.includes(document)) continue;
      watcher.dispose();
      watchers.delete(document);
    }
    for (const document of inView) if (!watchers.has(document)) watchers.set(document, watcherOf(document.uri));
  }

  watchOnly(vscode.window.visibleTextEditors);
  keep(vscode.window.onDidChangeVisibleTextEditors(watchOnly));
  keep({ dispose: () => watchOnly([]) });
}
