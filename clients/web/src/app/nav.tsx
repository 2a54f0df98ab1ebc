import { Bell, Brain, ChartColumn, FileDiff, FolderTree, Layers, MessageSquare, Search, Settings } from "lucide";

import type { Chat } from "../chat";
import { StateMark } from "../chat/state-mark";
import { baseName } from "../format";
import { Icon } from "../ui/icon";
import { permission, setNotifying, stateOf, waitingIn } from "./attention";
import { linkTo, pageNames, route } from "./route";
import { wantsNotifications } from "./storage";
import { words } from "./strings";

export const pageIcons = {
  chat: MessageSquare,
  sessions: Layers,
  files: FolderTree,
  changes: FileDiff,
  usage: ChartColumn,
  memory: Brain,
  settings: Settings,
};
const mostRecent = 12;

export function Nav({ chat, cwd, onFind }: { chat: Chat; cwd: string; onFind: () => void }) {
  const waiting = waitingIn(chat).length;
  return (
    <nav class="nav" aria-label={words.nav.name}>
      <div class="nav-brand" title={cwd}>
        <img src="icon.svg" alt="" />
        <span class="clip nav-wide">{baseName(cwd)}</span>
      </div>
      <button class="nav-item nav-find" onClick={onFind} title={words.finder.name} aria-keyshortcuts="Control+K Meta+K">
        <Icon of={Search} />
        <span class="nav-label grow">{words.finder.name}</span>
        <kbd class="nav-wide" aria-hidden="true">
          {navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}
        </kbd>
      </button>
      {pageNames.map((page) => (
        <a
          class="nav-item"
          href={linkTo(page)}
          title={words.pages[page]}
          aria-current={route.value.page === page && "page"}
        >
          <Icon of={pageIcons[page]} />
          <span class="nav-label grow">{words.pages[page]}</span>
          {page === "sessions" && waiting > 0 && (
            <span class="nav-count" role="img" aria-label={words.nav.waiting(waiting)}>
              {waiting}
            </span>
          )}
        </a>
      ))}
      <Recent chat={chat} />
      {permission.value === "default" && wantsNotifications.value && (
        <button class="nav-item nav-wide" onClick={() => void setNotifying(true)}>
          <Icon of={Bell} />
          {words.nav.notify}
        </button>
      )}
    </nav>
  );
}

function Recent({ chat }: { chat: Chat }) {
  const others = chat.list.sessions.value.filter((each) => each.title && stateOf(each) !== "needs_you");
  const sessions = [...waitingIn(chat), ...others].slice(0, mostRecent);
  const inFront = route.value.page === "chat" && chat.status.value.sessionId;
  return (
    <div class="nav-recent nav-wide" role="group" aria-label={words.nav.recent}>
      {sessions.length > 0 && <div class="nav-heading">{words.nav.recent}</div>}
      {sessions.map((session) => (
        <a
          key={session.sessionId}
          class="nav-item"
          href={linkTo("chat", { session: session.sessionId })}
          title={`${session.title}\n${session.cwd}`}
          aria-current={session.sessionId === inFront}
        >
          <StateMark state={stateOf(session)} />
          <span class="clip">{session.title}</span>
        </a>
      ))}
    </div>
  );
}
