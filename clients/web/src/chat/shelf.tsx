// What stays in view while the conversation scrolls: the goal above it, and the to-do list, queue and changes below.
import {
  ArrowUpToLine,
  Check,
  Circle,
  CircleCheck,
  CircleDot,
  Clock,
  CornerDownRight,
  Files,
  ListChecks,
  Pencil,
  Target,
  Undo2,
  X,
} from "lucide";
import { useState } from "preact/hooks";

import type { Todo } from "../acp";
import { nameIn } from "../format";
import type { ChangedFile, QueuedMessage } from "../protocol";
import { strings } from "../strings";
import { Diff, Tally } from "../ui/diff";
import { Icon, IconButton } from "../ui/icon";
import { LineInput } from "../ui/line-input";
import { Fold } from "./fold";
import { revert } from "./state/changes";
import type { Session } from "./state/session";
import type { Props } from "./view";

export function Goal({ session }: { session: Session }) {
  const [isEditing, setEditing] = useState(false);
  const goal = session.goal.value;
  if (!goal) return null;
  const save = async (text: string) => {
    const saved = text === goal.replace(/[\r\n]/g, "") || Boolean(await session.ask("_tenon/goal/set", { text }));
    setEditing(!saved);
    return saved;
  };
  return (
    <div class="goal small">
      <div class="column">
        {isEditing ? (
          <LineInput label={strings.goal.label} initial={goal} onEnter={save} onLeave={() => setEditing(false)} />
        ) : (
          <div class="row dim" role="group" aria-label={strings.goal.label}>
            <Icon of={Target} />
            <span class="grow clip" title={goal.slice(0, 1000)}>
              {goal.slice(0, 300)}
            </span>
            <IconButton icon={Pencil} label={strings.goal.edit} onClick={() => setEditing(true)} />
          </div>
        )}
      </div>
    </div>
  );
}

const todoIcons = { pending: Circle, in_progress: CircleDot, completed: CircleCheck };

function Todos({ session }: { session: Session }) {
  const words = strings.todos;
  const todos = session.todos.value;
  const save = (todos: Todo[]) => session.ask("_tenon/todos/set", { todos });
  const add = async (content: string) => Boolean(content.trim() && (await save([...todos, { content, status: "pending" }])));
  const toggle = (todo: Todo, n: number) =>
    void save(todos.with(n, { ...todo, status: todo.status === "completed" ? "pending" : "completed" }));
  const head = (
    <>
      <Icon of={ListChecks} />
      <span>{words.count(todos.filter((todo) => todo.status === "completed").length, todos.length)}</span>
      <span class="clip dim">{todos.find((todo) => todo.status === "in_progress")?.content}</span>
    </>
  );
  return (
    <Fold head={head}>
      <ul aria-label={words.label}>
        {todos.map((todo, n) => (
          <li class={`row todo ${todo.status}`}>
            <button
              type="button"
              class="row grow"
              role="checkbox"
              aria-checked={todo.status === "in_progress" ? "mixed" : todo.status === "completed"}
              onClick={() => toggle(todo, n)}
            >
              <Icon of={todoIcons[todo.status]} />
              <span>{todo.content}</span>
            </button>
            <IconButton icon={X} label={strings.remove(todo.content)} onClick={() => void save(todos.toSpliced(n, 1))} />
          </li>
        ))}
      </ul>
      <LineInput label={words.add} onEnter={add} />
    </Fold>
  );
}

function Queued({ session, message, isFirst }: { session: Session; message: QueuedMessage; isFirst: boolean }) {
  const words = strings.queue;
  const { messageId, text, steer, held } = message;
  const change = (changes: { steer?: boolean; position?: number }) => () =>
    void session.ask("_tenon/queue/edit", { messageId, ...changes });
  return (
    <li class="row">
      <Icon of={steer ? CornerDownRight : Clock} class="dim" />
      <span class="grow clip" title={text}>
        {text} <span class="dim">{held ? words.held(held) : steer ? words.steers : words.waits}</span>
      </span>
      {held && isFirst && (
        <button type="button" class="button" onClick={() => void session.ask("_tenon/queue/send", {})}>
          {words.send}
        </button>
      )}
      {!steer && !held && <IconButton icon={CornerDownRight} label={words.steer} onClick={change({ steer: true })} />}
      {!isFirst && <IconButton icon={ArrowUpToLine} label={words.first} onClick={change({ position: 0 })} />}
      <IconButton icon={Pencil} label={words.edit} onClick={() => void session.outbox.withdraw(message, true)} />
      <IconButton icon={X} label={words.remove} onClick={() => void session.outbox.withdraw(message, false)} />
    </li>
  );
}

const patchOf = (file: ChangedFile) => file.hunks.map((hunk) => hunk.text).join("");
const mostFiles = 100;

function Changes({ chat, session }: Props) {
  const words = strings.changes;
  const files = session.changes.value;
  const keep = (ids: string[]) => void session.ask("_tenon/changes/keep", { ids });
  const undo = (ids: string[]) => void revert(chat, session, "undo", { ids });
  const all = files.map((file) => file.id);
  const head = (
    <>
      <Icon of={Files} />
      <span class="clip">{words.count(files.length)}</span>
    </>
  );
  const beside = (
    <>
      {chat.host.review && (
        <button type="button" class="quiet" onClick={() => chat.host.review?.(session.id.value ?? "")}>
          {words.review}
        </button>
      )}
      <button type="button" class="quiet" aria-label={words.undoAll} disabled={session.isBusy} onClick={() => undo(all)}>
        {words.undo}
      </button>
      <button type="button" class="quiet" aria-label={words.keepAll} onClick={() => keep(all)}>
        {words.keep}
      </button>
    </>
  );
  const fileFold = (file: ChangedFile) => {
    const [name, patch] = [nameIn(session.cwd.value, file.path), patchOf(file)];
    const remark = file.hidden ?? file.uncertain ?? file.conflict;
    const head = (
      <>
        <span class="clip">{name}</span>
        <Tally patch={patch} />
      </>
    );
    const beside = (
      <>
        <IconButton icon={Undo2} label={words.undoFile(name)} disabled={session.isBusy} onClick={() => undo([file.id])} />
        <IconButton icon={Check} label={words.keepFile(name)} onClick={() => keep([file.id])} />
      </>
    );
    return (
      <Fold key={file.path} head={head} beside={beside}>
        {remark && <p class="warning">{remark}</p>}
        {patch && <Diff patch={patch} path={file.path} />}
      </Fold>
    );
  };
  return (
    <Fold head={head} beside={beside}>
      {files.slice(0, mostFiles).map(fileFold)}
      {files.length > mostFiles && <p class="dim">{words.more(files.length - mostFiles)}</p>}
    </Fold>
  );
}

export function Shelf({ chat, session }: Props) {
  const queue = session.queue.value;
  return (
    <div class="shelf small">
      {session.todos.value.length > 0 && <Todos session={session} />}
      {session.changes.value.length > 0 && <Changes chat={chat} session={session} />}
      {queue.length > 0 && (
        <ul class="queue" aria-label={strings.queue.label}>
          {queue.map((message, n) => (
            <Queued key={message.messageId} session={session} message={message} isFirst={n === 0} />
          ))}
        </ul>
      )}
    </div>
  );
}
