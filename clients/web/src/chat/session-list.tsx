import "../styles/sessions.css";

import { Pencil, Trash2 } from "lucide";
import { useState } from "preact/hooks";

import type { SessionInfo } from "../acp";
import { deleteSession, renameSession } from "../dialogs/session";
import { ago, baseName } from "../format";
import type { Hit } from "../protocol";
import { strings } from "../strings";
import { IconButton } from "../ui/icon";
import { useAnswer } from "../ui/use-answer";
import { useAttempt } from "../ui/use-attempt";
import { StateMark } from "./state-mark";
import type { Chat } from "./state/chat";

const words = strings.sessions;

interface RowProps {
  chat: Chat;
  info: SessionInfo;
  open: () => void;
}

export function SessionSummary({ chat, info, open }: RowProps) {
  const status = info._meta?.tenon;
  return (
    <button type="button" class="session-open row grow" title={info.cwd} onClick={open}>
      <StateMark state={status?.state} />
      <span class="grow">
        <span class="row">
          <span class="grow clip">{info.title}</span>
          <span class="small dim">{ago(info.updatedAt)}</span>
        </span>
        <span class="clip small dim">
          {info.cwd !== chat.host.cwd && `${baseName(info.cwd)} · `}
          {status?.lastLine}
        </span>
      </span>
    </button>
  );
}

function Row(props: RowProps) {
  const { chat, info } = props;
  return (
    <div class="row session-row">
      <SessionSummary {...props} />
      <IconButton icon={Pencil} label={words.rename} onClick={() => void renameSession(chat.daemon, info)} />
      <IconButton icon={Trash2} label={words.delete} onClick={() => void deleteSession(chat.daemon, info)} />
    </div>
  );
}

function Found({ hit, open }: { hit: Hit; open: () => void }) {
  return (
    <button type="button" class="session-open" onClick={open}>
      <span class="clip">{hit.title}</span>
      <span class="clip small dim">{hit.snippet.map((part, n) => (n % 2 ? <mark>{part}</mark> : part))}</span>
    </button>
  );
}

function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[type=search], .session-open")];
  const at = stops.indexOf(event.target as HTMLElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at >= 0 && step) stops[at + step]?.focus();
  else if (at === 0 && event.key === "Enter" && !event.isComposing) stops[1]?.click();
  else return;
  event.preventDefault();
}

/** Every session, with its live state. Typing also searches their messages. */
export function SessionList({ chat }: { chat: Chat }) {
  const [query, setQuery] = useState("");
  const [problem, attempt] = useAttempt();
  const wanted = query.trim().toLowerCase();
  const search = useAnswer(() => (wanted ? chat.daemon.call("_tenon/search", { query: wanted }) : undefined), [wanted]);
  const hits = search.value?.hits.filter((hit) => hit.kind !== "title") ?? [];
  const sessions = chat.list.sessions.value.filter((info) => info.title?.toLowerCase().includes(wanted));
  const cursor = chat.list.cursor.value;

  const opener = (sessionId: string, seq?: number) => () => chat.take({ type: "open", sessionId, seq });
  return (
    <div class="session-list" onKeyDown={moveFocus}>
      <input
        class="field"
        type="search"
        aria-label={words.search}
        placeholder={words.search}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div role="alert" class="bad">
        {problem || search.error}
      </div>
      <ul aria-label={strings.tabs.all}>
        {sessions.map((info) => (
          <li key={info.sessionId} aria-current={info.sessionId === chat.status.value.sessionId}>
            <Row chat={chat} info={info} open={opener(info.sessionId)} />
          </li>
        ))}
        {hits.map((hit) => (
          <li key={`${hit.sessionId} ${hit.seq}`}>
            <Found hit={hit} open={opener(hit.sessionId, hit.seq)} />
          </li>
        ))}
      </ul>
      {sessions.length + hits.length === 0 && <p class="dim">{wanted ? strings.noMatch : words.none}</p>}
      {cursor && (
        <button type="button" class="button" onClick={() => void attempt(chat.list.load(cursor))}>
          {words.older}
        </button>
      )}
    </div>
  );
}
