import { CornerDownLeft } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { strings } from "../strings";
import { IconButton } from "./icon";

interface Props {
  label: string;
  /** It stays typed if this gives false. */
  onEnter: (text: string) => boolean | void | Promise<boolean | void>;
  /** With it, the field takes the focus, and Escape leaves. */
  onLeave?: () => void;
  initial?: string;
  secret?: boolean;
}

export function LineInput({ label, onEnter, onLeave, initial = "", secret }: Props) {
  const [text, setText] = useState(initial);
  const field = useRef<HTMLInputElement>(null);
  const takesFocus = Boolean(onLeave);
  useLayoutEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);

  const enter = async () => {
    if ((await onEnter(text)) !== false) setText((now) => (now === text ? "" : now));
  };
  const press = (event: KeyboardEvent) => {
    if (event.isComposing || !(event.key === "Enter" || (event.key === "Escape" && onLeave))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Enter") void enter();
    else onLeave?.();
  };
  return (
    <div class="row line-input">
      <input
        ref={field}
        class="field grow"
        {...(secret ? { type: "password" } : { type: "text" })}
        autocomplete="off"
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={press}
      />
      <IconButton icon={CornerDownLeft} label={strings.enter} onClick={() => void enter()} />
    </div>
  );
}
