// What the user does to a session from more than one place.
import type { Chip } from "../../host";
import { strings } from "../../strings";
import { chipOfBlock, chipOfFile } from "./attachments";
import type { Chat } from "./chat";
import { type Item, isTyped, typedIn } from "./items";
import type { Session } from "./session";

interface LocalCommand {
  name: string;
  description: string;
  run: () => void;
  /** Without it, a command with an argument is the daemon's. */
  runWith?: (argument: string) => void;
}

/** The slash commands that need the screen. */
export function localCommands(chat: Chat, session: Session): LocalCommand[] {
  const words = strings.commands;
  const opens = (name: "sessions" | "branches" | "jobs" | "keys") => () => (chat.sheet.value = { name });
  const options = new Map([
    ["model", words.model],
    ...session.options.value.map((each) => [each.configId, each.name] as const),
  ]);
  const review = () => session.id.value && chat.host.review?.(session.id.value);
  return [
    ...[...options].map(([id, name]) => ({
      name: id,
      description: words.choose(name),
      run: () => openOption(chat, id),
      runWith: (value: string) => void session.setOption(id, value),
    })),
    { name: "new", description: words.new, run: () => chat.take({ type: "new" }) },
    { name: "sessions", description: words.sessions, run: opens("sessions") },
    { name: "branches", description: words.branches, run: opens("branches") },
    { name: "jobs", description: words.jobs, run: opens("jobs") },
    { name: "login", description: words.login, run: opens("keys") },
    { name: "fork", description: words.fork, run: () => void chat.fork() },
    ...(chat.host.review ? [{ name: "changes", description: words.review, run: review }] : []),
  ];
}

export function openOption(chat: Chat, id: string, anchor?: Element): void {
  chat.sheet.value = id === "model" ? { name: "models", anchor } : { name: "option", id, anchor };
}

/** During a turn the message steers it, unless it `waits` for its end. */
export function submit(chat: Chat, session: Session, waits = false): void {
  const { draft } = session;
  if (draft.isEmpty) return;
  draft.remember();
  const [, name, argument] = /^\/(\S+)\s*(.*)$/.exec(draft.text.value.trim()) ?? [];
  const command = localCommands(chat, session).find((each) => each.name === name?.toLowerCase());
  if (command && (!argument || command.runWith)) {
    draft.text.value = "";
    return argument ? command.runWith?.(argument) : command.run();
  }
  if (!chat.daemon.isUp) return;
  const editing = draft.editing.value;
  const options = editing
    ? { replaces: editing.id, restoreFiles: editing.restoreFiles }
    : { steer: session.isBusy && !waits };
  const message = draft.take();
  // A message that came back holds them already.
  const isNew = (chip: Chip) => chip.block && !message.chips.some(({ id }) => id === chip.id);
  const lent = session.outbox.isCommand(message.text) ? [] : chat.context.value.filter(isNew);
  void session.outbox.send({ ...message, chips: [...message.chips, ...lent] }, options);
}

export function retry(session: Session, id: string, restoreFiles = false): void {
  void session.outbox.send({ text: "", chips: [] }, { replaces: id, restoreFiles });
}

/** Puts the message that led to this item into the input, with an addition. */
export async function edit(chat: Chat, session: Session, from: Item, addition = ""): Promise<void> {
  const fits = (item: Item) => item.type === "user" && item.seq <= from.seq;
  const prompt = await session.line.find(session.id.value ?? "", fits).catch((error) => session.complain(error));
  if (prompt?.type !== "user") return;
  const chips = prompt.blocks.filter((block) => !isTyped(block)).map(chipOfBlock);
  session.draft.edit(prompt.id, { text: typedIn(prompt.blocks) + addition, chips });
  chat.focus();
}

export async function attachFiles(session: Session, files: File[]): Promise<void> {
  for (const file of files) {
    await chipOfFile(file).then(
      (chip) => session.draft.attach(chip),
      (error) => session.complain(error),
    );
  }
}

/** Up and Down go through earlier messages, while the input is empty or holds one of them unchanged. */
export function recall({ draft, line, queue, outbox }: Session, step: number): boolean {
  const queued = queue.value.at(-1);
  if (queued && step > 0 && draft.isEmpty) {
    void outbox.withdraw(queued, true);
    return true;
  }
  const logged = line.latest.flatMap((item) => (item.type === "user" ? typedIn(item.blocks) : []));
  const all = [...new Set([...logged, ...draft.entered, ""].reverse())];
  const at = all.indexOf(draft.text.value);
  const text = at < 0 || draft.editing.value ? undefined : all[at + step];
  if (text !== undefined) draft.text.value = text;
  return text !== undefined;
}
