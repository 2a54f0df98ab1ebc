import "../styles/composer.css";

import { ArrowUp, Eye, ListPlus, Paperclip, Pencil, Pin, Square, X } from "lucide";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { baseName } from "../format";
import { strings } from "../strings";
import { useChoices } from "../ui/choices";
import { Icon, IconButton } from "../ui/icon";
import { prepareMarkdown } from "../ui/markdown";
import { ChipView } from "./chip";
import { Gauges, Options } from "./gauges";
import { attachFiles, recall, submit } from "./state/actions";
import { useCompletion } from "./use-completion";
import type { Props } from "./view";

const words = strings.composer;
const hasNoKeyboard = matchMedia("(hover: none) and (pointer: coarse)");
const whileBusy = hasNoKeyboard.matches ? words.placeholderBusyTouch : words.placeholderBusy;
/** The last request for the focus that was met. A tab that is reached by the arrow keys leaves it on the tabs. */
let focused = -1;

function Chips({ chat, session }: Props) {
  const { chips } = session.draft;
  const { host } = chat;
  return (
    <div class="chips row wrap">
      {session.pins.value.map((path) => (
        <ChipView
          icon={Pin}
          chip={{ id: path, label: baseName(path), path }}
          remove={() => void session.ask("_tenon/pins/remove", { path })}
        />
      ))}
      {chat.context.value.map((chip) => (
        <ChipView icon={Eye} chip={chip} remove={host.dropContext && (() => host.dropContext?.(chip.id))} />
      ))}
      {chips.value.map((chip) => (
        <ChipView chip={chip} remove={() => (chips.value = chips.value.filter((each) => each !== chip))} />
      ))}
    </div>
  );
}

function Editing({ chat, session: { draft } }: Props) {
  const editing = draft.editing.value;
  if (!editing) return null;
  const cancel = () => {
    draft.take();
    chat.focus();
  };
  return (
    <div class="editing small" role="group" aria-label={words.editing}>
      <div class="row">
        <Icon of={Pencil} />
        <span class="grow">{words.editing}</span>
        <IconButton icon={X} label={strings.cancel} onClick={cancel} />
      </div>
      <label class="row dim">
        <input
          type="checkbox"
          checked={editing.restoreFiles}
          onChange={(event) => (draft.editing.value = { ...editing, restoreFiles: event.currentTarget.checked })}
        />
        {words.restoreFiles}
      </label>
    </div>
  );
}

export function Composer(props: Props) {
  const { chat, session } = props;
  const { draft } = session;
  const text = draft.text.value;
  const field = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState<{ text: string; at: number }>();
  const before = caret?.text === text ? text.slice(0, caret.at) : "";

  const track = () => field.current && setCaret({ text: field.current.value, at: field.current.selectionStart });
  const { word, choices } = useCompletion(props, before, (word, replacement) => {
    field.current?.setRangeText(replacement, before.length - word.length, before.length, "end");
    draft.text.value = field.current?.value ?? text;
    track();
  });
  const completion = useChoices(choices, words.suggestions, word);

  const focusings = chat.focusings.value;
  useLayoutEffect(() => {
    const isUninvited = hasNoKeyboard.matches || (focusings === 0 && !document.hasFocus());
    // After a sheet that closes has given the focus back.
    if (focused !== focusings && !isUninvited) queueMicrotask(() => chat.sheet.value ?? field.current?.focus());
    focused = focusings;
  }, [focusings]);
  useEffect(() => {
    if (!text || !session.id.value) return;
    prepareMarkdown();
    chat.daemon.notify("_tenon/typing", { sessionId: session.id.value });
  }, [text === ""]);

  const press = (event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) => {
    const { key, shiftKey, currentTarget: area } = event;
    // Safari ends a composition before the key that ended it, which only its code gives away.
    if (event.isComposing || event.keyCode === 229 || shiftKey || completion.press(event)) return;
    const step = { ArrowUp: 1, ArrowDown: -1 }[key];
    const isAtEdge = !(step === 1 ? text.slice(0, area.selectionStart) : text.slice(area.selectionEnd)).includes("\n");
    if (key === "Tab" && completion.selected) completion.selected.choose();
    else if (key === "Enter" && !hasNoKeyboard.matches) submit(chat, session, event.altKey);
    else if (key === "Escape" && completion.selected) setCaret(undefined);
    else if (key === "Escape" && draft.editing.value) draft.take();
    else if (key === "Escape" && session.isBusy) session.stop();
    else if (step && isAtEdge && recall(session, step)) setCaret(undefined);
    else return;
    event.preventDefault();
  };
  const paste = (event: ClipboardEvent) => {
    // Text from a spreadsheet comes with a picture of itself.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    void attachFiles(session, [...event.clipboardData.files]);
  };
  const send = (waits: boolean) => () => {
    submit(chat, session, waits);
    if (!chat.sheet.value) chat.focus();
  };

  return (
    <>
      <div class="composer">
        {completion.list}
        <Editing {...props} />
        <Chips {...props} />
        <div class="composer-text" data-text={text.slice(0, 4000)}>
          <textarea
            ref={field}
            rows={1}
            aria-label={words.label}
            aria-autocomplete="list"
            {...completion.attributes}
            placeholder={session.isBusy ? whileBusy : words.placeholder}
            value={text}
            onInput={(event) => {
              draft.text.value = event.currentTarget.value;
              track();
            }}
            onKeyUp={(event) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key) && track()}
            onClick={track}
            onBlur={() => setCaret(undefined)}
            onKeyDown={press}
            onPaste={paste}
          />
        </div>
        <div class="composer-bar row">
          <IconButton icon={Paperclip} label={words.attach} onClick={() => chooser.current?.click()} />
          <input
            ref={chooser}
            type="file"
            multiple
            hidden
            onChange={({ currentTarget: input }) => {
              void attachFiles(session, [...(input.files ?? [])]);
              input.value = "";
            }}
          />
          <Options {...props} />
          {session.isBusy && !draft.isEmpty && <IconButton icon={ListPlus} label={words.queue} onClick={send(true)} />}
          {session.isBusy && (
            <IconButton icon={Square} class="stop" label={words.stop} onClick={() => session.stop()} />
          )}
          {!(session.isBusy && draft.isEmpty) && (
            <IconButton
              icon={ArrowUp}
              class="primary"
              label={words.send}
              disabled={draft.isEmpty || !chat.daemon.isUp}
              onClick={send(false)}
            />
          )}
        </div>
      </div>
      <Gauges {...props} />
    </>
  );
}
