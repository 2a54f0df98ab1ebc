// Messages on their way. One that the daemon does not take returns to the draft.
import { signal } from "@preact/signals";

import type { ContentBlock, PromptOptions } from "../../acp";
import type { QueuedMessage } from "../../protocol";
import { Code, failedWith } from "../../rpc";
import { strings } from "../../strings";
import type { Message } from "./draft";
import type { Session } from "./session";

export const largestMessage = 31_000_000; // The daemon's limit, less the request around it.

const sentAs = (typed: string) => typed.trim().replace(/^!/, "/run ");

export function blocksOf({ text, chips }: Message): ContentBlock[] {
  const blocks = chips.flatMap((chip) => chip.block ?? []);
  return text.trim() ? [{ type: "text", text: sentAs(text) }, ...blocks] : blocks;
}

export class Outbox {
  /** Those that are neither in the log nor in the queue yet. */
  readonly sending = signal<readonly Message[]>([]);
  private readonly queued = new WeakSet<Message>();
  private withdrawal?: { message?: Message };

  constructor(private readonly session: Session) {}

  async send(message: Message, options: PromptOptions = {}): Promise<void> {
    const { session } = this;
    if (this.isCommand(message.text)) {
      // Attached text would become part of its argument, and `/run` would run it.
      for (const chip of message.chips.splice(0)) session.draft.attach(chip);
    }
    const prompt = blocksOf(message);
    message.key ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
    if (prompt.length > 0) this.sending.value = [...this.sending.value, message];
    session.target.value = {};
    try {
      if (new Blob([JSON.stringify(prompt)]).size > largestMessage) throw new Error(strings.composer.tooLarge);
      const sessionId = await session.attached();
      const params = { sessionId, prompt, idempotencyKey: message.key, _meta: { tenon: options } };
      await session.daemon.call("session/prompt", params);
    } catch (error) {
      const staysQueued = failedWith(error, Code.lost) && this.queued.has(message);
      const isWithdrawn = failedWith(error, Code.cancelled);
      if (staysQueued) return;
      if (isWithdrawn && this.withdrawal) return void (this.withdrawal.message = message);
      if (options.replaces && prompt.length > 0) session.draft.edit(options.replaces, message);
      else session.draft.giveBack(message);
      if (!isWithdrawn) session.complain(error);
    } finally {
      this.drop(message);
    }
  }

  isCommand(text: string): boolean {
    const [word] = text.trim().toLowerCase().split(/\s/, 1);
    return /^(!|\/run$)/.test(word ?? "") || this.session.commands.value.some(({ name }) => word === `/${name}`);
  }

  /** The daemon shows a message with this text now, in the log or the queue. */
  arrived(text: string, isQueued: boolean): void {
    const message = this.sending.value.find((each) => text.startsWith(sentAs(each.text)));
    if (!message) return;
    if (isQueued) this.queued.add(message);
    this.drop(message);
  }

  /** Takes a message out of the queue, and into the draft if it is `toEdit`. */
  async withdraw({ messageId, text }: QueuedMessage, toEdit: boolean): Promise<void> {
    const withdrawal: typeof this.withdrawal = (this.withdrawal = {});
    const isRemoved = await this.session.ask("_tenon/queue/remove", { messageId });
    this.withdrawal = undefined;
    // If it is ours and unchanged, it has come back with its attachments.
    const own = withdrawal.message;
    if (isRemoved && toEdit)
      this.session.draft.giveBack(own && text.startsWith(sentAs(own.text)) ? own : { text, chips: [] });
  }

  private drop(message: Message): void {
    this.sending.value = this.sending.value.filter((each) => each !== message);
  }
}
