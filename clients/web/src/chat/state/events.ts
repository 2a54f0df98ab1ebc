// Hands what the daemon says and asks to the session that it is about.
import type { Signal } from "@preact/signals";

import type { Events, SessionEvent } from "../../acp";
import type { Daemon } from "../../daemon";
import type { Question, Session } from "./session";

let questions = 0;

function mark(set: Signal<ReadonlySet<string>>, id: string, isIn: boolean): void {
  set.value = new Set(isIn ? [...set.value, id] : [...set.value].filter((each) => each !== id));
}

export function route(daemon: Daemon, find: (id: string) => Session | undefined): void {
  function on<E extends SessionEvent | "session/update">(event: E, take: (to: Session, params: Events[E]) => unknown) {
    daemon.on(event, (params) => {
      const session = find(params.sessionId);
      if (session) take(session, params);
    });
  }
  on("session/update", (session, { update, _meta }) => session.hear(update, _meta?.tenon?.seq));
  on("_tenon/line", (session) => session.attach(true));
  on("_tenon/goal", (session, { text }) => (session.goal.value = text));
  on("_tenon/pins/changed", (session, { paths }) => (session.pins.value = paths));
  on("_tenon/changes/updated", (session) => session.loadChanges());
  on("_tenon/starred", (session, { messageId, starred }) => mark(session.starred, messageId, starred));
  on("_tenon/omit", (session, { messageId, leftOut }) => mark(session.omitted, messageId, leftOut));
  on("_tenon/queue", (session, { messages }) => {
    const known = new Set(session.queue.value.map((message) => message.messageId));
    for (const { messageId, text } of messages) if (!known.has(messageId)) session.outbox.arrived(text, true);
    session.queue.value = messages;
  });

  // One about a session with no tab stays unanswered, for another client.
  function put<Result>(id: string, withdrawn: AbortSignal, make: (answer: (result: Result) => void) => Question) {
    return new Promise<Result>((resolve) => {
      const asked = find(id)?.questions;
      if (!asked) return;
      const remove = () => (asked.value = asked.value.filter((each) => each !== question));
      const question = make((result) => {
        remove();
        resolve(result);
      });
      withdrawn.addEventListener("abort", remove);
      asked.value = [...asked.value, question];
    });
  }
  daemon.handle("session/request_permission", (request, withdrawn) =>
    put(request.sessionId, withdrawn, (answer) => ({ type: "approval", key: ++questions, request, answer })),
  );
  daemon.handle("elicitation/create", ({ sessionId, message, toolCallId: callId, _meta }, withdrawn) => {
    const { question = message, choices = [] } = _meta?.tenon ?? {};
    return put(sessionId, withdrawn, (answer) => ({
      type: "inquiry",
      key: ++questions,
      callId,
      question,
      choices,
      answer,
    }));
  });
}
