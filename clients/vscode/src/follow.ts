// Shows each file as the session in front reads or edits it.
import * as vscode from "vscode";

import type { ToolCall } from "../../web/src/acp";
import type { Connection } from "./connection";
import { type Unasked, lineRange } from "./editors";
import { changesOf } from "./hunks";
import { addCommands } from "./lifetime";
import { patchesOf } from "./proposals";
import type { Sessions } from "./sessions";
import { settings, uriOf } from "./workspace";

interface Place {
  path: string;
  line: number;
}

function readBy({ kind, locations, rawInput }: ToolCall): Place | undefined {
  const path = kind === "read" ? locations?.[0]?.path : undefined;
  const offset = Number((rawInput as { offset?: unknown } | undefined)?.offset);
  return path ? { path, line: offset >= 1 ? offset - 1 : 0 } : undefined;
}

function editedBy(call: ToolCall): Place | undefined {
  const [file] = patchesOf(call);
  return file && { path: file.path, line: changesOf(file.hunks)[0]?.line ?? 0 };
}

export function addFollowing(daemon: Connection, sessions: Sessions, unasked: Unasked): void {
  const reads = new Map<string, Place>();
  let showing = Promise.resolve();

  async function show({ path, line }: Place): Promise<void> {
    const editor = await vscode.window.showTextDocument(uriOf(path), { ...unasked.options, preview: true });
    editor.revealRange(lineRange(line), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  daemon.on("session/update", ({ sessionId, update }) => {
    if (update.sessionUpdate !== "tool_call_update" || !settings().get("follow")) return;
    const key = `${sessionId}/${update.toolCallId}`;
    const read = readBy(update);
    if (read) reads.set(key, read);
    if (!update.status || update.status === "pending" || update.status === "in_progress") return;
    const place = editedBy(update) ?? reads.get(key);
    reads.delete(key);
    if (!place || update.status !== "completed" || !sessions.isInFront(sessionId)) return;
    showing = showing.then(() => show(place)).catch(() => {}); // A folder, an image or a deleted file.
  });

  const set = (value: boolean) => settings().update("follow", value, vscode.ConfigurationTarget.Global);
  addCommands({ follow: () => set(true), unfollow: () => set(false) });
}
