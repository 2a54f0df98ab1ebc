// The view's own questions to the user, over the chat or a page alike.
import { type ComponentChildren, render } from "preact";

import { strings } from "../strings";
import { Dialog } from "../ui/dialog";
import { useAttempt } from "../ui/use-attempt";

interface Question {
  title: string;
  body: ComponentChildren;
  /** The label of the button that goes ahead. */
  yes: string;
  dangerous?: boolean;
  /** Done before it closes. If it fails, the reason is shown and the fields keep their text. */
  act?: (fields: FormData) => Promise<unknown>;
}

function Asking({ title, body, yes, dangerous, act, answer }: Question & { answer: (fields?: FormData) => void }) {
  const [problem, attempt] = useAttempt();
  const submit = async (fields: FormData) => (await attempt(Promise.resolve(act?.(fields)))) && answer(fields);
  return (
    <Dialog class="asking" label={title} onClose={() => answer()}>
      <form
        autocomplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(new FormData(event.currentTarget));
        }}
      >
        <h2>{title}</h2>
        {body}
        {problem && (
          <p class="bad" role="alert">
            {problem}
          </p>
        )}
        <div class="row wrap">
          <button type="button" class="button" onClick={() => answer()}>
            {strings.cancel}
          </button>
          <button class={dangerous ? "button dangerous" : "button primary"}>{yes}</button>
        </div>
      </form>
    </Dialog>
  );
}

/** Gives the fields of the body, or nothing if the user declines. */
export function ask(question: Question): Promise<FormData | undefined> {
  const root = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (fields?: FormData) => {
      render(null, root);
      root.remove();
      resolve(fields);
    };
    render(<Asking {...question} answer={answer} />, root);
  });
}
