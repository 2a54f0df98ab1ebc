import { Pencil } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { IconButton } from "../../ui/icon";
import { words } from "../strings";
import { Form } from "./page";

interface Props {
  /** Of the button, and of the field that it opens. */
  label: string;
  text: string;
  onSave: (text: string) => Promise<unknown>;
  /** Buttons after the one that edits. */
  actions: ComponentChildren;
  children: ComponentChildren;
}

/** A list's item whose text can be changed in place. */
export function Editable({ label, text, onSave, actions, children }: Props) {
  const [editing, setEditing] = useState<boolean>();
  const item = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (editing !== undefined) item.current?.querySelector<HTMLElement>("input, .page-actions button")?.focus();
    item.current?.querySelector("input")?.select();
  }, [editing]);
  const stop = () => setEditing(false);
  return (
    <li ref={item}>
      {editing ? (
        <Form label={label} onCancel={stop} onSubmit={(field) => onSave(field("text")).then(stop)}>
          <input class="field grow" name="text" aria-label={label} defaultValue={text} required />
          <button class="button primary">{words.save}</button>
          <button type="button" class="button" onClick={stop}>
            {words.cancel}
          </button>
        </Form>
      ) : (
        <>
          {children}
          <div class="page-actions">
            <IconButton icon={Pencil} label={label} onClick={() => setEditing(true)} />
            {actions}
          </div>
        </>
      )}
    </li>
  );
}
