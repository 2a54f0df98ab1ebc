// Undoing and redoing a session's changes to files.
import type { Methods } from "../../acp";
import type { RevertResult } from "../../protocol";
import { strings } from "../../strings";
import type { Chat } from "./chat";
import type { Session } from "./session";

type Selection = Omit<Methods["_tenon/changes/undo"]["params"], "sessionId">;

/** What has stopped it, and how to try again with the user's decision. */
export interface Obstacles {
  result: RevertResult;
  again: (decision: Selection) => void;
}

export async function revert(chat: Chat, session: Session, way: "undo" | "redo", selection: Selection): Promise<void> {
  const result = await session.ask(`_tenon/changes/${way}`, selection);
  if (!result) return;
  if (result.stopped) {
    const again = (decision: Selection) => void revert(chat, session, way, { ...selection, ...decision });
    chat.sheet.value = { name: "obstacles", obstacles: { result, again } };
    return;
  }
  const words = strings.changes;
  const redo = { label: words.redo, run: () => void revert(chat, session, "redo", {}) };
  const action = way === "undo" && result.applied ? redo : undefined;
  session.line.note({
    text: result.applied ? words[`${way}ne`](result.files.length) : words.nothing,
    tone: "dim",
    action,
  });
  for (const { path, reason } of result.uncovered)
    session.line.note({ text: words.uncovered(path, reason), tone: "warning" });
}
