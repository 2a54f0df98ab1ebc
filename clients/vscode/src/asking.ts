// Ways into the chat from elsewhere: keys, menus, the light bulb on a problem, and the terminal in turn.
import * as vscode from "vscode";

import type { ChatView } from "./chat-view";
import { fileChip, selectionChip } from "./chips";
import { activeEditor } from "./editors";
import { addCommands, keep } from "./lifetime";
import { program } from "./program";
import type { Sessions } from "./sessions";
import { folderFor } from "./workspace";

const isSerious = ({ severity }: vscode.Diagnostic) => severity <= vscode.DiagnosticSeverity.Warning;
const linesAround = 5;

function fixAction(document: vscode.TextDocument, diagnostics: vscode.Diagnostic[]): vscode.CodeAction {
  const action = new vscode.CodeAction("Fix with tenon", vscode.CodeActionKind.QuickFix);
  action.diagnostics = diagnostics;
  action.command = { title: action.title, command: "tenon.fix", arguments: [document, diagnostics] };
  return action;
}

function problemsAtCursor(): vscode.Diagnostic[] {
  const { document, selection } = activeEditor();
  const lines = new vscode.Range(selection.start.line, 0, selection.end.line, Number.MAX_SAFE_INTEGER);
  return vscode.languages
    .getDiagnostics(document.uri)
    .filter((each) => isSerious(each) && each.range.intersection(lines));
}

/** A message may quote any text, so it goes in backticks, where an @ names no file. */
function describe({ range, source, message }: vscode.Diagnostic): string {
  return `- Line ${range.start.line + 1}${source ? ` (${source})` : ""}: \`${message.replace(/[`\s]+/g, " ")}\``;
}

export function addAsking(chat: ChatView, sessions: Sessions): void {
  const provider: vscode.CodeActionProvider = {
    provideCodeActions: (document, _range, { diagnostics }) =>
      diagnostics.some(isSerious) ? [fixAction(document, diagnostics.filter(isSerious))] : [],
  };
  const providedCodeActionKinds = [vscode.CodeActionKind.QuickFix];
  keep(vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, { providedCodeActionKinds }));

  addCommands({
    openChat: (sessionId?: unknown) =>
      chat.show(typeof sessionId === "string" ? { type: "open", sessionId } : { type: "focus" }),
    newSession: () => chat.show({ type: "new" }),
    stop: () => chat.show({ type: "stop" }),
    pickSession: () => chat.show({ type: "sessions" }),

    // The explorer gives the files that are chosen in it as a second argument.
    addToChat: (_clicked?: unknown, chosen?: unknown) => {
      const chips = Array.isArray(chosen)
        ? chosen.map((uri: vscode.Uri) => fileChip(uri))
        : [selectionChip(activeEditor())];
      return chat.show(...chips.map((chip) => ({ type: "attach", chip }) as const));
    },

    fix: (source?: vscode.TextDocument | vscode.Uri, given?: vscode.Diagnostic[]) => {
      const fromAction = source && "uri" in source && given;
      const [document, problems] = fromAction ? [source, given] : [activeEditor().document, problemsAtCursor()];
      if (problems.length === 0) throw new Error("There is no error or warning at the cursor.");
      const { start, end } = problems.map(({ range }) => range).reduce((all, range) => all.union(range));
      const around = new vscode.Range(Math.max(start.line - linesAround, 0), 0, end.line + linesAround + 1, 0);
      const text = [`Fix this in ${vscode.workspace.asRelativePath(document.uri)}:`, ...problems.map(describe)].join(
        "\n",
      );
      return chat.show({
        type: "prompt",
        text,
        chips: [fileChip(document.uri, document.validateRange(around))],
        send: true,
      });
    },

    openInTerminal: () => {
      const { sessionId, cwd = folderFor() } = sessions.chat.value ?? {};
      const shellArgs = sessionId ? ["attach", sessionId] : [];
      vscode.window.createTerminal({ name: "tenon", shellPath: program(), shellArgs, cwd }).show();
    },
  });
}
