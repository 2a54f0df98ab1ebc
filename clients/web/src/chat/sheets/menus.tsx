import {
  Copy,
  Eye,
  EyeOff,
  GitBranch,
  GitFork,
  Keyboard,
  KeyRound,
  Pencil,
  RotateCcw,
  Shrink,
  SquareTerminal,
  Undo2,
  X,
} from "lucide";

import { renameSession } from "../../dialogs/session";
import { strings } from "../../strings";
import type { Choice } from "../../ui/choices";
import { Picker } from "../../ui/sheet";
import { retry } from "../state/actions";
import { closeTab } from "../tabs";
import type { SheetProps } from ".";

const words = strings.menu;

export function SessionMenu({ chat, session, close }: SheetProps) {
  const anchor = chat.sheet.value?.anchor;
  const opens = (name: "branches" | "jobs" | "keys" | "shortcuts") => () => {
    chat.sheet.value = { name, anchor };
  };
  const copy = async () => {
    const result = await session.ask("_tenon/export", { format: "markdown" });
    if (result?.text) chat.host.copy(result.text);
  };
  const rename = async () => {
    await renameSession(chat.daemon, { sessionId: session.id.value ?? "", title: session.title.value });
    chat.focus();
  };
  const ofMessages: Choice[] = [
    { icon: Pencil, label: strings.sessions.rename, choose: () => void rename() },
    { icon: GitBranch, label: strings.branches.title, choose: opens("branches") },
    { icon: GitFork, label: words.fork, choose: () => void chat.fork() },
    { icon: Shrink, label: words.compact, choose: () => void session.outbox.send({ text: "/compact", chips: [] }) },
    { icon: Copy, label: words.copy, choose: () => void copy() },
  ];
  const choices: Choice[] = [
    ...(session.title.value ? ofMessages : []),
    { icon: SquareTerminal, label: strings.jobs.title, choose: opens("jobs") },
    { icon: KeyRound, label: strings.models.pasteKey, choose: opens("keys") },
    { icon: Keyboard, label: strings.shortcuts.title, choose: opens("shortcuts") },
    { icon: X, label: strings.tabs.close, choose: () => void closeTab(chat, session) },
  ];
  return <Picker label={words.session} choices={choices} onChosen={close} />;
}

export function MessageMenu({ chat, session, close, id }: SheetProps & { id: string }) {
  const isOmitted = session.omitted.value.has(id);
  const choices: Choice[] = [
    { icon: RotateCcw, label: strings.message.retry, choose: () => retry(session, id) },
    { icon: Undo2, label: words.retryWithFiles, choose: () => retry(session, id, true) },
    { icon: GitFork, label: words.forkHere, choose: () => void chat.fork(id) },
    {
      icon: isOmitted ? Eye : EyeOff,
      label: isOmitted ? words.include : words.omit,
      choose: () => void session.ask("_tenon/omit", { messageId: id, leftOut: !isOmitted }),
    },
  ];
  return <Picker label={words.message} choices={choices} onChosen={close} />;
}

export function OptionMenu({ chat, session, id }: SheetProps & { id: string }) {
  const option = session.option(id);
  const choices = (option?.options ?? []).map(({ value, name, description }) => ({
    label: name,
    detail: description,
    current: value === option?.currentValue,
    choose: () => void session.setOption(id, value),
  }));
  return <Picker label={option?.name ?? id} choices={choices} onChosen={() => chat.focus()} />;
}
