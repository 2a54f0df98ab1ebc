// How the window calls for the user: its title, its icon and notifications.
import { computed, effect, signal } from "@preact/signals";

import type { SessionInfo } from "../acp";
import type { Chat } from "../chat";
import { strings } from "../strings";
import { go, route } from "./route";
import { wantsNotifications } from "./storage";
import { words } from "./strings";

export const stateOf = (session: SessionInfo) => session._meta?.tenon?.state ?? "idle";
export const waitingIn = (chat: Chat) => chat.list.sessions.value.filter((each) => stateOf(each) === "needs_you");

export const permission = signal("Notification" in window ? Notification.permission : "denied");
export const notifies = computed(() => wantsNotifications.value && permission.value === "granted");

export async function setNotifying(wanted: boolean): Promise<void> {
  wantsNotifications.value = wanted;
  if (wanted) permission.value = await Notification.requestPermission();
}

export function showTitle(chat: Chat): void {
  const waiting = computed(() => waitingIn(chat).length);
  effect(() => {
    const { page } = route.value;
    document.title = words.title(page === "chat" ? chat.status.value.title : words.pages[page], waiting.value);
  });
  effect(() => {
    document.querySelector("link[rel=icon]")?.setAttribute("href", waiting.value ? "icon-waiting.svg" : "icon.svg");
  });
}

/** A question is news unless only other clients show it, and an end only where the session has a tab here. */
export function notifyOfSessions(chat: Chat): void {
  const shown = new Map<string, Notification>();
  let before = new Map<string, string>();

  function tell(session: SessionInfo, state: string, former?: string) {
    const { sessionId: tag } = session;
    shown.get(tag)?.close();
    shown.delete(tag);
    const { sessionId: inFront, tabs } = chat.status.peek();
    const ended = (state === "done" || state === "failed") && former === "running" && tabs.includes(tag);
    const asks = state === "needs_you" && (tabs.includes(tag) || !session._meta?.tenon?.clients);
    const isSeen = document.hasFocus() && route.peek().page === "chat" && inFront === tag;
    if (!notifies.peek() || isSeen || !former || !(ended || asks)) return;
    const heading = `${strings.states[state]}: ${session.title}`;
    try {
      const notification = new Notification(heading, { tag, body: session._meta?.tenon?.lastLine, icon: "icon.svg" });
      notification.onclick = () => {
        focus();
        go("chat", { session: tag });
      };
      shown.set(tag, notification);
    } catch {
      // Phones let only service workers notify.
      permission.value = "denied";
    }
  }

  chat.list.sessions.subscribe((sessions) => {
    for (const session of sessions) {
      const former = before.get(session.sessionId);
      if (former !== stateOf(session)) tell(session, stateOf(session), former);
    }
    before = new Map(sessions.map((session) => [session.sessionId, stateOf(session)]));
  });
}
