// Tells of a session that needs the user or has ended, unless it is in view here or open only in other clients.
import * as vscode from "vscode";

import { keep, plain, watch } from "./lifetime";
import { type Sessions, stateOf, titleOf } from "./sessions";
import { settings } from "./workspace";

type Show = (message: string, action: string) => Thenable<string | undefined>;

export async function offerChat(sessionId: string, show: Show, message: string): Promise<void> {
  if (await show(plain(message), "Open in Chat")) await vscode.commands.executeCommand("tenon.openChat", sessionId);
}

/** Long enough for a question's diff to open. */
const grace = 500;

export function addNotifications(sessions: Sessions, isInView: (sessionId: string) => boolean): void {
  // An inline edit and the chat participant tell of their own turns' ends.
  const reported = new Set<string>();
  watch(() => sessions.driven.value.forEach((id) => reported.add(id)));

  function tell(sessionId: string, state?: string): void {
    const session = sessions.known.value.get(sessionId);
    const wanted = settings().get<string>("notifications");
    const ended = state !== "needs_you";
    if (stateOf(session) !== state || (ended && reported.delete(sessionId))) return;
    if (wanted === "off" || (ended && wanted !== "all") || isInView(sessionId)) return;
    const { showErrorMessage, showInformationMessage, showWarningMessage } = vscode.window;
    const title = titleOf(session);
    if (state === "needs_you") void offerChat(sessionId, showWarningMessage, `tenon needs you: ${title}`);
    if (state === "done") void offerChat(sessionId, showInformationMessage, `tenon is done: ${title}`);
    if (state === "failed") void offerChat(sessionId, showErrorMessage, `tenon failed: ${title}`);
  }

  keep(
    sessions.onStateChange(({ session, was }) => {
      const state = stateOf(session);
      const hasEnded = state !== "running" && (was === "running" || was === "needs_you");
      const isWatchedElsewhere = !sessions.isAttached(session.sessionId) && Boolean(session._meta?.tenon?.clients);
      if ((state === "needs_you" || hasEnded) && !isWatchedElsewhere) setTimeout(tell, grace, session.sessionId, state);
    }),
  );
}
