// Undoing and redoing a session's changes to files, told in its conversation.
import { type Direction, outcomeOf, revert } from "../../dialogs/revert";
import { strings } from "../../strings";
import type { Session } from "./session";

const words = strings.changes;

export async function revertIn(session: Session, direction: Direction, paths?: string[]): Promise<void> {
  const { daemon, line } = session;
  const selection = { sessionId: session.id.value ?? "", paths };
  const result = await revert(daemon, direction, selection).catch((error: unknown) => session.complain(error));
  if (!result) return;
  // A redo reverses the last undo, so an earlier note's button would not do what it stands beside.
  if (result.applied) line.withdrawActions();
  const redo = { label: words.redo, run: () => void revertIn(session, "redo") };
  const action = direction === "undo" && result.files.length > 0 ? redo : undefined;
  line.note({ text: outcomeOf(direction, result), tone: "dim", action });
  for (const { path, reason } of result.uncovered)
    line.note({ text: [words.uncovered, path, reason].filter(Boolean).join(": "), tone: "warning" });
}
