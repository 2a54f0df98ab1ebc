import { Ellipsis, History, Plus, X } from "lucide";
import { useEffect, useRef } from "preact/hooks";

import { ask } from "../dialogs/ask";
import { strings } from "../strings";
import { Icon, IconButton } from "../ui/icon";
import { StateMark } from "./state-mark";
import type { Chat } from "./state/chat";
import type { Session } from "./state/session";

const words = strings.tabs;

export async function closeTab(chat: Chat, tab: Session): Promise<void> {
  if (tab.draft.isEmpty) return chat.close(tab);
  const body = <p>{words.closeWarning}</p>;
  if (await ask({ title: words.closeTitle, body, yes: words.discard, dangerous: true })) chat.close(tab);
  chat.focus();
}

function Tab({ chat, tab }: { chat: Chat; tab: Session }) {
  const element = useRef<HTMLDivElement>(null);
  const isFront = chat.front.value === tab;
  const info = chat.list.get(tab.id.value);
  const state = info?._meta?.tenon?.state;
  const title = info?.title ?? (tab.title.value || words.untitled);
  useEffect(() => {
    if (isFront) element.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isFront]);
  const close = (event: Event) => {
    event.stopPropagation();
    void closeTab(chat, tab);
  };
  const show = () => {
    chat.front.value = tab;
    chat.focus();
  };
  return (
    <div
      ref={element}
      id={`chat-tab-${tab.key}`}
      class="chat-tab row"
      role="tab"
      title={title}
      aria-selected={isFront}
      aria-keyshortcuts="Delete"
      tabIndex={isFront ? 0 : -1}
      onClick={show}
      onAuxClick={(event) => event.button === 1 && close(event)}
    >
      {(state === "running" || state === "needs_you") && <StateMark state={state} />}
      <span class="clip">{title}</span>
      <span class="icon-button" title={words.close} aria-hidden="true" onClick={close}>
        <Icon of={X} />
      </span>
    </div>
  );
}

export function Tabs({ chat }: { chat: Chat }) {
  const tabs = chat.tabs.value;
  const press = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const [at, list] = [tabs.indexOf(chat.front.value), event.currentTarget];
    const to = { ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Delete") void closeTab(chat, chat.front.value);
    else if (to !== undefined) chat.front.value = tabs.at(to) ?? chat.front.value;
    else return;
    event.preventDefault();
    queueMicrotask(() => list.querySelector<HTMLElement>("[aria-selected=true]")?.focus());
  };
  const needed = chat.list.sessions.value.some(
    (info) => info._meta?.tenon?.state === "needs_you" && !chat.status.value.tabs.includes(info.sessionId),
  );
  return (
    <div class="chat-head row">
      <div class="chat-tabs grow" role="tablist" aria-label={words.label} onKeyDown={press}>
        {tabs.map((tab) => (
          <Tab key={tab.key} chat={chat} tab={tab} />
        ))}
      </div>
      <IconButton icon={Plus} label={words.new} onClick={() => chat.take({ type: "new" })} />
      <IconButton
        icon={History}
        label={words.all}
        class={needed ? "needed" : ""}
        aria-description={needed ? words.needed : undefined}
        onClick={(event) => (chat.sheet.value = { name: "sessions", anchor: event.currentTarget })}
      />
      <IconButton
        icon={Ellipsis}
        label={words.menu}
        onClick={(event) => (chat.sheet.value = { name: "menu", anchor: event.currentTarget })}
      />
    </div>
  );
}
