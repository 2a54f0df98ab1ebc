import "../styles/sessions.css";

import { Pencil, Trash2 } from "lucide";
import { useState } from "preact/hooks";

import type { SessionInfo } from "../acp";
import { ago, baseName } from "../format";
import type { Hit } from "../protocol";
import { messageOf } from "../rpc";
import { strings } from "../strings";
import { IconButton } from "../ui/icon";
import { LineInput } from "../ui/line-input";
import { useAnswer } from "../ui/use-answer";
import { StateMark } from "./state-mark";
import type { Chat } from "./state/chat";

const words = strings.sessions;

interface RowProps {
  chat: Chat;
  info: SessionInfo;
  open: () => void;
  attempt: (work: Promise<unknown>) => void;
}

export function SessionSummary({ chat, info, open }: Omit<RowProps, "attempt">) {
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

function Row({ attempt, ...props }: RowProps) {
  const [doing, setDoing] = useState<"rename" | "delete">();
  const { daemon } = props.chat;
  const { sessionId, title } = props.info;
  const leave = () => setDoing(undefined);
  const rename = (title: string) => {
    attempt(daemon.call("session/set_title", { sessionId, title }));
    leave();
  };
  if (doing === "rename") return <LineInput label={words.title} initial={title} onEnter={rename} onLeave={leave} />;
  if (doing === "delete") {
    return (
      <div class="row wrap session-confirm">
        <span class="grow">{words.confirm(title ?? "")}</span>
        <button type="button" class="button bad" onClick={() => attempt(daemon.call("session/delete", { sessionId }))}>
          {words.delete}
        </button>
        <button type="button" class="button" ref={(button) => button?.focus()} onClick={leave}>
          {strings.cancel}
        </button>
      </div>
    );
  }
  return (
    <div class="row session-row">
      <SessionSummary {...props} />
      <IconButton icon={Pencil} label={words.rename} onClick={() => setDoing("rename")} />
      <IconButton icon={Trash2} label={words.delete} onClick={() => setDoing("delete")} />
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
export function SessionList({ chat, onOpen }: { chat: Chat; onOpen?: () => void }) {
  const [query, setQuery] = useState("");
  const [problem, setProblem] = useState("");
  const wanted = query.trim().toLowerCase();
  const search = useAnswer(() => (wanted ? chat.daemon.call("_tenon/search", { query: wanted }) : undefined), [wanted]);
  const hits = search.value?.hits.filter((hit) => hit.kind !== "title") ?? [];
  const sessions = chat.list.sessions.value.filter((info) => info.title?.toLowerCase().includes(wanted));
  const cursor = chat.list.cursor.value;

  const attempt = (work: Promise<unknown>) => void work.then(() => "", messageOf).then(setProblem);
  const opener = (sessionId: string, seq?: number) => () => {
    onOpen?.();
    chat.take({ type: "open", sessionId, seq });
  };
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
            <Row chat={chat} info={info} open={opener(info.sessionId)} attempt={attempt} />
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
        <button type="button" class="button" onClick={() => attempt(chat.list.load(cursor))}>
          {words.older}
        </button>
      )}
    </div>
  );
}
