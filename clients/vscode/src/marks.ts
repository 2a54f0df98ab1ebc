// Shows pending changes in their files: coloured lines, what was removed, and a lens to keep or reject each hunk.
import * as vscode from "vscode";

import type { Changes, Target } from "./changes";
import { lineRange } from "./editors";
import { type Change, changesOf } from "./hunks";
import { batched, keep, watch } from "./lifetime";

/** A hunk where it is now. Its lines are those from its first change to its last. */
export interface Placed extends Target {
  changes: Change[];
  first: number;
  last: number;
}

export function hunksIn(changes: Changes, document: vscode.TextDocument): Placed[] {
  const files = changes.at(document.uri);
  const lines = files.length > 0 && document.isDirty ? document.getText().split(/\r?\n/) : undefined;
  const within = (line: number) => Math.min(line, document.lineCount - 1);
  return files
    .flatMap((file) =>
      file.hunks.map(({ id, line, text }) => {
        const found = changesOf(text, lines);
        const first = within(found[0]?.line ?? line - 1);
        const end = found.at(-1);
        return {
          file,
          hunk: id,
          changes: found,
          first,
          last: end ? within(end.line + Math.max(end.added - 1, 0)) : first,
        };
      }),
    )
    .sort((a, b) => a.first - b.first);
}

const colour = (id: string) => new vscode.ThemeColor(id);
const longest = { preview: 60, hover: 40 };

function removal({ line, removed }: Change, document: vscode.TextDocument): vscode.DecorationOptions {
  const shown = removed.find((text) => text.trim())?.trim() ?? "";
  const start = shown.length > longest.preview ? `${shown.slice(0, longest.preview)}…` : shown;
  const more = removed.length - longest.hover;
  const hoverMessage = new vscode.MarkdownString("Removed by tenon:\n")
    .appendCodeblock(removed.slice(0, longest.hover).join("\n").replaceAll("```", "`\u200b``"), document.languageId)
    .appendText(more > 0 ? `and ${more} more lines` : "");
  const contentText = removed.length > 1 ? `${start} … ${removed.length} lines` : start || "⏎";
  return {
    range: document.lineAt(Math.min(line, document.lineCount - 1)).range,
    hoverMessage,
    renderOptions: { after: { contentText } },
  };
}

export class Marks implements vscode.CodeLensProvider {
  private readonly lensChanges = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.lensChanges.event;

  private readonly added = keep(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: colour("diffEditor.insertedLineBackground"),
      overviewRulerColor: colour("editorOverviewRuler.addedForeground"),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
      borderWidth: "0 0 0 2px",
      borderStyle: "solid",
      borderColor: colour("editorGutter.addedBackground"),
    }),
  );
  private readonly removed = keep(
    vscode.window.createTextEditorDecorationType({
      overviewRulerColor: colour("editorOverviewRuler.deletedForeground"),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
      after: {
        margin: "0 0 0 3ch",
        textDecoration: "line-through",
        color: colour("descriptionForeground"),
        backgroundColor: colour("diffEditor.removedLineBackground"),
      },
    }),
  );

  constructor(private readonly changes: Changes) {
    const drawSoon = batched(30, () => this.draw());
    keep(vscode.languages.registerCodeLensProvider({ scheme: "file" }, this));
    keep(vscode.window.onDidChangeVisibleTextEditors(drawSoon));
    keep(vscode.workspace.onDidChangeTextDocument(({ document }) => changes.at(document.uri).length && drawSoon()));
    watch(() => changes.files.value && drawSoon());
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return hunksIn(this.changes, document).flatMap((placed) => {
      const lens = (title: string, command: string, argument: unknown) =>
        new vscode.CodeLens(lineRange(placed.first), { title, command: `tenon.${command}`, arguments: [argument] });
      return [
        lens("$(check)\u00a0Keep", "keepHunk", placed),
        lens("$(discard)\u00a0Reject", "rejectHunk", placed),
        lens("Compare", "compare", placed),
      ];
    });
  }

  private draw(): void {
    this.lensChanges.fire();
    for (const editor of vscode.window.visibleTextEditors) {
      // The side of a diff has no column, and its own colours.
      const all = editor.viewColumn ? hunksIn(this.changes, editor.document).flatMap((hunk) => hunk.changes) : [];
      const added = all.filter((change) => change.added > 0);
      const removed = all.filter((change) => change.removed.length > 0);
      editor.setDecorations(
        this.added,
        added.map(({ line, added }) => new vscode.Range(line, 0, line + added - 1, 0)),
      );
      editor.setDecorations(
        this.removed,
        removed.map((change) => removal(change, editor.document)),
      );
    }
  }
}
