// Approvals and questions. A card never takes the focus, so no key that was meant for the input can answer it.
import { CircleHelp, type IconNode, ShieldQuestion } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

import { spelledOut } from "../format";
import { strings } from "../strings";
import { Code } from "../ui/code";
import { Icon } from "../ui/icon";
import { LineInput } from "../ui/line-input";
import { Markdown } from "../ui/markdown";
import { Patches, kindIcons } from "./call";
import { updatedCall } from "./state/items";
import type { Approval, Inquiry, Question } from "./state/session";
import type { Props } from "./view";

const words = strings.question;
/** A click that was on its way to something else must not land on a button that has just appeared there. */
const settleMs = 500;

interface CardProps {
  label: string;
  icon: IconNode;
  title: string;
  answers: { label: string; look?: string; give: () => void }[];
  decline: () => void;
  foot: ComponentChildren;
  children: ComponentChildren;
}

function Card({ label, icon, title, answers, decline, foot, children }: CardProps) {
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), settleMs);
    return () => clearTimeout(timer);
  }, []);
  const press = (event: KeyboardEvent) => {
    if (!isSettled || event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const isTyping = event.target instanceof HTMLInputElement;
    const give = event.key === "Escape" ? decline : isTyping ? undefined : answers[Number(event.key) - 1]?.give;
    if (give) event.preventDefault();
    give?.();
  };
  return (
    <div class="question" role="group" aria-label={label} aria-keyshortcuts="Alt+A" tabIndex={-1} onKeyDown={press}>
      <div class="row question-head">
        <Icon of={icon} />
        <h2 class="grow">{title}</h2>
        <kbd class="dim">{words.key}</kbd>
      </div>
      {children}
      <div class="row wrap answers">
        {answers.map(({ label, look = "", give }, n) => (
          <button type="button" class={`button ${look}`} aria-disabled={!isSettled} onClick={() => isSettled && give()}>
            <kbd aria-hidden="true">{n + 1}</kbd>
            {label}
          </button>
        ))}
      </div>
      {foot}
    </div>
  );
}

function ApprovalCard({ chat, session, question: { request, answer } }: Props & { question: Approval }) {
  const [note, setNote] = useState("");
  const { title, description = "", subject } = request;
  const call = subject && updatedCall(subject.toolCall);
  const command = call?.command;
  const remarks = (
    command ? description.replace(command, () => "") : title.endsWith(description) ? "" : description
  ).trim();
  const choose = (optionId: string) => {
    answer({ outcome: { outcome: "selected", optionId }, _meta: { tenon: { text: note } } });
    chat.focus();
  };
  // The plain yes and no come first, and lasting rules after them.
  const isRule = (option: { kind: string }) => Boolean(call) && option.kind === "allow_always";
  const options = request.options.toSorted((one, other) => Number(isRule(one)) - Number(isRule(other)));
  const answers = options.map(({ name, optionId, kind }, n) => ({
    label: spelledOut(name),
    look: n === 0 ? "primary" : isRule({ kind }) ? "rule small dim" : "",
    give: () => choose(optionId),
  }));
  const foot = (
    <input
      class="field small"
      type="text"
      aria-label={words.note}
      placeholder={words.note}
      value={note}
      onInput={(event) => setNote(event.currentTarget.value)}
    />
  );
  return (
    <Card
      label={words.approval}
      icon={kindIcons[call?.kind ?? ""] ?? ShieldQuestion}
      title={command ? words.runCommand : words.asking(spelledOut(title))}
      answers={answers}
      decline={() => choose("reject")}
      foot={foot}
    >
      {command && <Code text={spelledOut(command)} language="bash" />}
      {call?.kind === "switch_mode" ? (
        <Markdown text={description} />
      ) : (
        remarks && <p class={call ? "verbatim warning" : "verbatim"}>{spelledOut(remarks)}</p>
      )}
      {call && <Patches chat={chat} session={session} id={subject.toolCall.toolCallId} call={call} pending />}
    </Card>
  );
}

function InquiryCard({ chat, question }: Props & { question: Inquiry }) {
  const give = (answer?: string) => {
    question.answer(answer ? { action: "accept", content: { answer } } : { action: "decline" });
    chat.focus();
  };
  const answers = [
    ...question.choices.map((choice) => ({ label: choice, give: () => give(choice) })),
    { label: words.skip, look: "dim", give: () => give() },
  ];
  const foot = <LineInput label={words.answer} onEnter={(text) => Boolean(text.trim()) && give(text)} />;
  return (
    <Card
      label={words.inquiry}
      icon={CircleHelp}
      title={words.asks}
      answers={answers}
      decline={() => give()}
      foot={foot}
    >
      <Markdown text={question.question} />
    </Card>
  );
}

export function QuestionCard({ question, ...props }: Props & { question: Question }) {
  if (question.type === "approval") return <ApprovalCard {...props} question={question} />;
  return <InquiryCard {...props} question={question} />;
}
