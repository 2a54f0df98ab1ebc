import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { words } from "../strings";

interface Props {
  label: string;
  class: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. The browser holds the focus in it, and gives it back. */
export function Dialog({ label, class: kind, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={`app-dialog ${kind}`}
      aria-label={label}
      onCancel={onClose}
      onMouseDown={({ target }) => target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

interface Question {
  title: string;
  body: ComponentChildren;
  /** The label of the button that goes ahead. */
  yes: string;
  dangerous?: boolean;
}

const asked = signal<Question & { resolve(answer?: FormData): void }>();

/** Gives the fields of the body, or nothing if the user declines. */
export function ask(question: Question): Promise<FormData | undefined> {
  asked.value?.resolve();
  return new Promise((resolve) => (asked.value = { ...question, resolve }));
}

export function Questions() {
  const question = asked.value;
  if (!question) return null;
  const answer = (fields?: FormData) => {
    asked.value = undefined;
    question.resolve(fields);
  };
  return (
    <Dialog class="asking" label={question.title} onClose={answer.bind(null, undefined)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          answer(new FormData(event.currentTarget));
        }}
      >
        <h2>{question.title}</h2>
        {question.body}
        <div class="row">
          <button type="button" class="button" onClick={() => answer()}>
            {words.cancel}
          </button>
          <button class={question.dangerous ? "button dangerous" : "button primary"}>{question.yes}</button>
        </div>
      </form>
    </Dialog>
  );
}
