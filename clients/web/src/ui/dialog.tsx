import "../styles/dialog.css";

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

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
    dialog?.querySelector<HTMLInputElement>("[type=text]")?.select();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={`floating dialog ${kind}`}
      aria-label={label}
      onCancel={onClose}
      onMouseDown={({ target }) => target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}
