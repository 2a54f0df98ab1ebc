import "../styles/base.css";
import "../styles/chat.css";

import { LoaderCircle, Unplug } from "lucide";
import { useMemo, useState } from "preact/hooks";

import { strings } from "../strings";
import { Icon } from "../ui/icon";
import { Surroundings } from "../ui/surroundings";
import { useAnswer } from "../ui/use-answer";
import { Announcer } from "./announcer";
import { Composer } from "./composer";
import { Conversation } from "./conversation";
import { Goal } from "./goal";
import { Shelf } from "./shelf";
import { attachFiles } from "./state/actions";
import { chipOfLink } from "./state/attachments";
import type { Chat } from "./state/chat";
import type { Session } from "./state/session";
import { Tabs } from "./tabs";

export interface Props {
  chat: Chat;
  session: Session;
}

function LinkBanner({ chat }: { chat: Chat }) {
  const link = chat.daemon.link.value;
  return (
    <div role="status">
      {link.state !== "up" && (
        <p class="link-banner row small">
          {link.state === "down" ? <Icon of={Unplug} /> : <Icon of={LoaderCircle} class="spin" />}
          {link.state === "down" ? (link.reason ?? strings.link.retrying) : strings.link.connecting}
        </p>
      )}
    </div>
  );
}

function Sheets(props: Props) {
  const opened = props.chat.sheet.value;
  // Loaded before it is needed, so that keys typed right after a command reach its sheet.
  const { value } = useAnswer(() => import("./sheets"), []);
  return opened && value ? <value.OpenSheet key={opened.name} {...props} opened={opened} /> : null;
}

function pressAnywhere(chat: Chat, event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  if (!event.altKey || event.ctrlKey || event.metaKey) return;
  const question = event.currentTarget.querySelector<HTMLElement>(".question");
  const tabs = chat.tabs.value;
  const step = { PageDown: 1, PageUp: -1 }[event.code];
  if (event.code === "KeyA" && question) {
    question.dataset.byKeys = "";
    question.focus();
  } else if (step) {
    chat.front.value = tabs.at((tabs.indexOf(chat.front.value) + step) % tabs.length) ?? chat.front.value;
    chat.focus();
  } else return;
  event.preventDefault();
  event.stopPropagation();
}

function drop(session: Session, dropped: DataTransfer): void {
  if (dropped.files.length > 0) return void attachFiles(session, [...dropped.files]);
  for (const uri of dropped.getData("text/uri-list").split(/\r?\n/)) {
    if (uri.startsWith("file://")) session.draft.attach(chipOfLink(uri));
    else if (uri && !uri.startsWith("#")) session.draft.add(uri);
  }
}

export function ChatView({ chat }: { chat: Chat }) {
  const { host } = chat;
  const session = chat.front.value;
  const props = { chat, session };
  const [isTarget, setTarget] = useState(false);
  const surroundings = useMemo(
    () => ({
      copy: (text: string) => host.copy(text),
      openLink: (url: string) => host.openLink(url),
      insert: host.insert?.bind(host),
      openPath: (path: string, line?: number) =>
        host.openPath(path.startsWith("/") ? path : `${chat.front.value.cwd.value}/${path.replace(/^\.\//, "")}`, line),
    }),
    [chat],
  );
  const drag = (event: DragEvent) => {
    const dragged = event.dataTransfer;
    if (!dragged?.types.some((type) => type === "Files" || type === "text/uri-list")) return;
    event.preventDefault();
    setTarget(event.type === "dragover");
    if (event.type === "drop") drop(session, dragged);
  };

  return (
    <Surroundings.Provider value={surroundings}>
      <section
        class={isTarget ? "chat drop-target" : "chat"}
        aria-label={strings.chat}
        onKeyDown={(event) => pressAnywhere(chat, event)}
        onDragOver={drag}
        onDragLeave={drag}
        onDrop={drag}
      >
        <Tabs chat={chat} />
        <LinkBanner chat={chat} />
        <div key={session.key} class="chat-panel" role="tabpanel" aria-labelledby={`chat-tab-${session.key}`}>
          <Goal session={session} />
          <Conversation {...props} />
          <div class="chat-foot column">
            <Shelf {...props} />
            <Composer {...props} />
          </div>
          <Announcer session={session} />
        </div>
        <Sheets {...props} />
      </section>
    </Surroundings.Provider>
  );
}
