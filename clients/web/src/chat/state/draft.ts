// The message that is being written.
import { batch, signal } from "@preact/signals";

import type { Chip } from "../../host";

export interface Message {
  text: string;
  chips: Chip[];
  /** Sent again with the same key, it is not taken twice. */
  key?: string;
}

const mostRemembered = 100;

export class Draft {
  readonly text = signal("");
  readonly chips = signal<Chip[]>([]);
  /** Set while an earlier message is edited. What was typed before is put aside. */
  readonly editing = signal<{ id: string; restoreFiles: boolean; aside: Message } | undefined>(undefined);
  /** What was entered here, oldest first. Commands are in no log. */
  entered: string[] = [];
  private returned?: Message;

  get isEmpty(): boolean {
    return !this.text.value.trim() && this.chips.value.length === 0;
  }

  remember(): void {
    this.entered = [...this.entered, this.text.value.trim()].slice(-mostRemembered);
  }

  attach(chip: Chip): void {
    this.chips.value = [...this.chips.value.filter(({ id }) => id !== chip.id), chip];
  }

  add(text: string): void {
    const typed = this.text.value;
    this.text.value = typed + (/\S$/.test(typed) ? " " : "") + text;
  }

  edit(id: string, message: Message): void {
    const aside = this.editing.value?.aside ?? this.take();
    this.editing.value = { id, restoreFiles: false, aside };
    this.set(message);
  }

  /** Empties it, or brings back what was put aside. */
  take(): Message {
    const message: Message = { text: this.text.value, chips: this.chips.value };
    const { returned } = this;
    if (returned?.text === message.text && returned.chips.length === message.chips.length) message.key = returned.key;
    this.returned = undefined;
    this.set(this.editing.value?.aside ?? { text: "", chips: [] });
    this.editing.value = undefined;
    return message;
  }

  /** For a message that did not go. Whatever has been typed since stays. */
  giveBack(message: Message): void {
    this.returned = message;
    const text = [this.text.value, message.text].filter(Boolean).join("\n\n");
    this.set({ text, chips: [...this.chips.value, ...message.chips] });
  }

  private set({ text, chips }: Message): void {
    batch(() => {
      this.text.value = text;
      this.chips.value = chips;
    });
  }
}
