// Edits the selection as the user says, in a session of its own, and leaves the result marked to keep or reject.
import { relative } from "node:path";

import * as vscode from "vscode";

import { messageOf } from "../../web/src/rpc";
import { linkTo, placeChip } from "./chips";
import { activeEditor } from "./editors";
import { addCommands, keep, plain } from "./lifetime";
import { offerChat } from "./notifications";
import { patchesOf } from "./proposals";
import { type Turns, replyText } from "./turns";
import { folderFor, isFile, linesOf, realPath } from "./workspace";

/**
 * Edits to this one file run unasked, as they can be rejected afterwards. Those to unsaved text cannot, so they ask;
 * and so do those to a file that no rule could name alone.
 */
function allowance(document: vscode.TextDocument, cwd: string): Record<string, string> {
  const path = relative(cwd, realPath(document.fileName));
  return document.isDirty || /^\.\.\/|[*?[\]{}()\\\n]/.test(path) ? {} : { allow: `Edit(./${path})` };
}

export function addInlineEdit(turns: Turns): void {
  const working = keep(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor("editor.wordHighlightBackground"),
    }),
  );
  let unfinished = "";

  async function inlineEdit(): Promise<void> {
    const editor = activeEditor();
    const { document, selection } = editor;
    if (!isFile(document.uri)) throw new Error("Save this text as a file first.");
    const range = selection.isEmpty ? document.lineAt(selection.active).rangeIncludingLineBreak : selection;
    const { label } = placeChip(document.uri, range);
    const instruction = await vscode.window.showInputBox({
      title: `Edit ${label} with tenon`,
      placeHolder: "What should change?",
      value: unfinished,
      ignoreFocusOut: true,
    });
    if (!instruction?.trim()) return;
    unfinished = instruction;

    const cwd = folderFor(document.uri);
    const sessionId = await turns.newSession(cwd, allowance(document, cwd));
    let edited = false;
    let reply = "";
    const { startLine, endLine } = linesOf(range);
    editor.setDecorations(working, [new vscode.Range(startLine - 1, 0, endLine - 1, 0)]);
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: plain(`Editing ${label}`),
      cancellable: true,
    };
    try {
      await vscode.window.withProgress(options, async (progress, token) => {
        await turns.run({
          sessionId,
          token,
          prompt: [{ type: "text", text: `/in-place ${instruction}` }, linkTo(document.uri, range)],
          onUpdate: (update) => {
            if (update.sessionUpdate === "agent_message") reply = "";
            reply += replyText(update);
            if (update.sessionUpdate !== "tool_call_update") return;
            if (update.title) progress.report({ message: plain(update.title) });
            edited ||= update.status === "completed" && patchesOf(update).length > 0;
          },
        });
        if (token.isCancellationRequested) return;
        unfinished = "";
        if (!edited) void offerChat(sessionId, vscode.window.showInformationMessage, `Nothing was changed. ${reply}`);
      });
    } catch (error) {
      void offerChat(sessionId, vscode.window.showErrorMessage, messageOf(error));
    } finally {
      editor.setDecorations(working, []);
    }
  }

  addCommands({ inlineEdit });
}
