import "../styles/conversation.css";

import { ArrowDown, LoaderCircle } from "lucide";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { duration } from "../format";
import { strings } from "../strings";
import { Icon } from "../ui/icon";
import { prepareMarkdown } from "../ui/markdown";
import { ItemView } from "./item";
import { Prompt } from "./messages";
import { QuestionCard } from "./question";
import { type Fork, forksOf } from "./state/forks";
import { type Item, isOver } from "./state/items";
import { blocksOf } from "./state/outbox";
import type { Session } from "./state/session";
import { useWindow } from "./use-window";
import type { Props } from "./view";
import { Welcome } from "./welcome";

const words = strings.conversation;

/** A button that presses itself as it comes near. It must be made anew for each press. */
function More({ label, show }: { label: string; show: () => void }) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const root = button.current?.closest(".conversation");
    const nearing = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && button.current?.click(), {
      root,
      rootMargin: "400px",
    });
    if (button.current) nearing.observe(button.current);
    return () => nearing.disconnect();
  }, []);
  return (
    <button ref={button} type="button" class="more small dim" onClick={show}>
      {label}
    </button>
  );
}

function Working({ session }: { session: Session }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <p class="working row small dim">
      <Icon of={LoaderCircle} class="spin" />
      {words.working(duration(Math.max(now - session.busySince, 0) / 1000))}
    </p>
  );
}

/** Each fork is shown on the first message of the user's after it. */
function forksByMessage(forks: Fork[], items: readonly Item[], isWhole: boolean): Map<string, Fork> {
  const placed = forks.flatMap((fork) => {
    const at = items.findIndex((item) => item.seq > fork.after && item.type === "user");
    const item = items[at];
    return item && (isWhole || (items[0]?.seq ?? 0) <= fork.after) ? [[item.id, fork] as const] : [];
  });
  return new Map(placed);
}

export function Conversation({ chat, session }: Props) {
  const { line } = session;
  const [questions, sending] = [session.questions.value, session.outbox.sending.value];
  // Rows must have their height from the start, or the view would scroll to the wrong place.
  const isReady = !session.title.value || prepareMarkdown();
  const items = isReady ? line.items.value : [];
  const view = useWindow(items, session.target.value);
  const branches = session.branches.value;
  const forks = forksByMessage(
    useMemo(() => forksOf(branches), [branches]),
    items,
    !line.before.value,
  );

  const isRunning = session.activity.value === "running" && chat.daemon.isUp;
  const turnStart = items.findLastIndex((item) => item.type === "user");
  const running = items.find((item, n) => n > turnStart && item.type === "call" && !isOver(item.call));
  const asked = questions.map((question) =>
    question.type === "approval" ? question.request.subject?.toolCall.toolCallId : question.callId,
  );
  const last = items.findLast((item) => item.type !== "note" && item.type !== "answer");
  const endsTurn = (n: number) => {
    const next = items.slice(n + 1, n + 6).find((item) => item.type !== "note" && item.type !== "answer");
    return next ? next.type === "user" : !session.isBusy;
  };
  const showEarlier = () => {
    if (view.start > 0) view.shift(-1);
    else line.loadEarlier(session.id.value ?? "").catch((error) => chat.daemon.isUp && session.complain(error));
  };

  return (
    <div class="conversation-frame">
      <div
        ref={view.scroller}
        class="conversation"
        role="log"
        aria-live="off"
        aria-label={words.label}
        tabIndex={0}
        onScroll={view.onScroll}
        onClick={(event) => (event.target as Element).closest(".item [aria-expanded]") && view.hold()}
      >
        <div class="column">
          {isReady && (view.start > 0 || line.before.value) && (
            <More key={`earlier ${view.start} ${chat.daemon.isUp}`} label={words.earlier} show={showEarlier} />
          )}
          {items
            .slice(view.start, view.end)
            .map(
              (item, n) =>
                !asked.includes(item.id) && (
                  <ItemView
                    key={item.id}
                    chat={chat}
                    session={session}
                    item={item}
                    isLive={isRunning && item === (item.type === "call" ? running : last)}
                    isLast={item === last}
                    endsTurn={endsTurn(view.start + n)}
                    isSought={item.id === session.target.value.id}
                    fork={forks.get(item.id)}
                  />
                ),
            )}
          {view.hasLater && <More key={`later ${view.start}`} label={words.later} show={() => view.shift(1)} />}
          {sending.map((message) => (
            <div key={message.key} class="sending">
              <Prompt blocks={blocksOf(message)} />
            </div>
          ))}
          {questions.map((question) => (
            <QuestionCard key={question.key} chat={chat} session={session} question={question} />
          ))}
          {isRunning && <Working session={session} />}
          {session.failure.value && (
            <div class="notice bad" role="alert">
              <p>{session.failure}</p>
              <button type="button" class="button" onClick={() => void session.attached()}>
                {words.tryAgain}
              </button>
            </div>
          )}
          {isReady && line.loaded.value && items.length + sending.length + questions.length === 0 && (
            <Welcome chat={chat} session={session} />
          )}
        </div>
      </div>
      {!view.follows && (
        <button type="button" class="to-end button small" onClick={() => (session.target.value = {})}>
          <Icon of={ArrowDown} />
          {questions.length > 0 ? words.toQuestion : words.toEnd}
        </button>
      )}
    </div>
  );
}
