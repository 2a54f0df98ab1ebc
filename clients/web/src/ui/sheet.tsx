// What opens over the page: beside the button that opened it, or else near the top.
import "../styles/sheet.css";

import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { strings } from "../strings";
import { type Choice, useChoices } from "./choices";
import { IconButton } from "./icon";

export interface SheetProps {
  title: string;
  anchor?: Element;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

const gap = 6;

function placed(anchor: Element | undefined, widest: number) {
  const width = Math.min(widest, innerWidth - 2 * gap);
  const box = anchor?.isConnected ? anchor.getBoundingClientRect() : new DOMRect((innerWidth - width) / 2, 40);
  const left = box.left + width < innerWidth ? box.left : box.right - width;
  const isBelow = box.top < innerHeight / 2;
  const edge = (isBelow ? box.bottom : innerHeight - box.top) + gap;
  return {
    width: `${width}px`,
    left: `${Math.max(Math.min(left, innerWidth - width - gap), gap)}px`,
    [isBelow ? "top" : "bottom"]: `${edge}px`,
    maxHeight: `min(620px, 100dvh - ${edge + gap}px)`,
  };
}

export function Sheet({ title, anchor, wide, onClose, children }: SheetProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [style] = useState(() => placed(anchor, wide ? 560 : 360));
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector("input")?.focus();
    return () => {
      element?.close();
      // That gives the focus back, but in Chromium not the caret.
      const focused = document.activeElement as HTMLElement | null;
      focused?.blur();
      focused?.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      class="sheet"
      aria-label={title}
      style={style}
      onCancel={onClose}
      onMouseDown={(event) => event.target === dialog.current && onClose()}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <div class="row sheet-title">
        <h2 class="grow clip">{title}</h2>
        <IconButton icon={X} label={strings.close} onClick={onClose} />
      </div>
      <div class="sheet-body">{children}</div>
    </dialog>
  );
}

const mostShown = 200;

interface PickerProps {
  label: string;
  choices: Choice[];
  /** Choices that are made from what is typed, and listed last. */
  more?: (query: string) => Choice[];
  empty?: string;
  onChosen?: () => void;
}

export function Picker({ label, choices, more, empty = strings.noMatch, onChosen }: PickerProps) {
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().split(/\s+/);
  const fitting = choices.filter((choice) => words.every((word) => choice.label.toLowerCase().includes(word)));
  const shown = [...fitting.slice(0, mostShown), ...(more?.(query.trim()) ?? [])].map((choice) => ({
    ...choice,
    choose() {
      onChosen?.();
      choice.choose();
    },
  }));
  const { attributes, list, press } = useChoices(shown, label, query);
  const isShort = choices.length < 10 && !more && !query;
  return (
    <>
      <input
        class={isShort ? "spoken" : "field"}
        type="text"
        role="combobox"
        inputMode={isShort ? "none" : "search"}
        aria-expanded={shown.length > 0}
        aria-label={strings.filter}
        placeholder={strings.filter}
        {...attributes}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={press}
      />
      {list || <p class="dim">{empty}</p>}
    </>
  );
}
