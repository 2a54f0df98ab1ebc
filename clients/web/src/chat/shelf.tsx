// What stays in view above the input: the to-do list, changed files and the queue.
import { ArrowUpToLine, Circle, CircleCheck, CircleDot, Clock, CornerDownRight, ListChecks, Pencil, X } from "lucide";

import type { Todo } from "../acp";
import type { QueuedMessage } from "../protocol";
import { strings } from "../strings";
import { Icon, IconButton } from "../ui/icon";
import { LineInput } from "../ui/line-input";
import { Changes } from "./changes";
import { Fold } from "./fold";
import type { Session } from "./state/session";
import type { Props } from "./view";

const todoIcons = { pending: Circle, in_progress: CircleDot, completed: CircleCheck };

function Todos({ session }: { session: Session }) {
  const words = strings.todos;
  const todos = session.todos.value;
  const save = (todos: Todo[]) => session.ask("_tenon/todos/set", { todos });
  const add = async (content: string) =>
    Boolean(content.trim() && (await save([...todos, { content, status: "pending" }])));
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
            <IconButton
              icon={X}
              label={strings.remove(todo.content)}
              onClick={() => void save(todos.toSpliced(n, 1))}
            />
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
