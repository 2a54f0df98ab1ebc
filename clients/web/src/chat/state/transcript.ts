// Turns a session's updates into items. It does no I/O.
import { type CallContent, type ToolCall, type TurnEnd, type Update, ours } from "../../acp";
import { type Body, type Item, isOver, textIn, updatedCall } from "./items";

const liveOutput = 8_000;
const isLocal = (item: Item) => item.type === "answer" || item.type === "note";

export class Transcript {
  items: Item[] = [];
  /** Where to resume. The entry last heard of is asked for again, as only some of its updates may have come. */
  next = 1;
  private replaying = false;
  private notes = 0;
  /** A command that the daemon has echoed, and answers next. */
  private echoed?: { id: string; command: string };

  apply(update: Update, seq?: number): void {
    if (seq) this.next = seq;
    switch (update.sessionUpdate) {
      case "user_message":
        if (seq) return this.put(update.messageId, { type: "user", blocks: (update.content ?? []) as never });
        this.echoed = { id: update.messageId, command: textIn(update.content) };
        return;
      case "agent_message":
      case "agent_thought": {
        const [text, echoed] = [textIn(update.content), this.echoed];
        this.echoed = undefined;
        if (echoed) return this.put(echoed.id, { type: "answer", command: echoed.command, text });
        if (text) return this.put(update.messageId, { type: typeOf(update.sessionUpdate), text });
        this.items = this.items.filter((item) => item.id !== update.messageId);
        return;
      }
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const before = this.find(update.messageId);
        const text = (before && "text" in before ? before.text : "") + textIn([update.content]);
        return this.put(update.messageId, { type: typeOf(update.sessionUpdate), text }, true);
      }
      case "tool_call_update":
        return this.updateCall(update);
      case "tool_call_content_chunk":
        return this.addOutput(update.toolCallId, update.content as CallContent);
      case "compaction_update": {
        const text = update.error ?? textIn(update.summary);
        return this.put(update.compactionId, { type: "compaction", status: update.status ?? "", text });
      }
      case "notice":
        return this.note({ type: "note", text: update.title, tone: "warning" });
      case "state_update":
        return this.end(ours<TurnEnd>(update));
    }
  }

  /** Takes what a resumption from `next` has brought, in place of what was shown from there on. */
  replay(updates: [Update, number | undefined][]): void {
    const replaced = this.items.filter((item) => item.seq >= this.next);
    this.items = this.items
      .filter((item) => item.seq < this.next)
      .map((item) =>
        item.type === "call" && !isOver(item.call) ? { ...item, call: { ...item.call, output: "" } } : item,
      );
    this.replaying = true;
    for (const [update, seq] of updates) this.apply(update, seq);
    this.replaying = false;
    // The user's own commands are in no log either.
    const isOwnCommand = (item: Item) => item.type === "call" && isOver(item.call) && !this.find(item.id);
    this.items.push(...replaced.filter((item) => isLocal(item) || isOwnCommand(item)));
  }

  /** Puts a page of history, newest first, before what is there. */
  prepend(messages: { seq: number; updates: unknown[]; ended?: TurnEnd }[]): void {
    const page = new Transcript();
    for (const { seq, updates, ended } of messages.toReversed()) {
      for (const update of updates) page.apply(update as Update, seq);
      page.end(ended);
    }
    this.items = [...page.items, ...this.items];
  }

  note(body: Body & { type: "note" }): void {
    this.items.push({ ...body, id: `note ${++this.notes}`, seq: this.next });
  }

  // Each attachment tells of the last turn's end again, so it is named after what it follows.
  private end(end?: TurnEnd): void {
    if (!end || end.stop === "end") return;
    const last = this.items.findLast((item) => !isLocal(item));
    this.put(last?.type === "end" ? last.id : `end ${last?.id}`, { type: "end", end }, true);
  }

  private updateCall(update: ToolCall): void {
    const before = this.find(update.toolCallId);
    if (update.title) this.put(update.toolCallId, { type: "call", call: updatedCall(update) });
    else if (before?.type === "call")
      this.put(before.id, { type: "call", call: updatedCall(update, before.call) }, true);
  }

  private addOutput(id: string, content: CallContent): void {
    const before = this.find(id);
    if (before?.type !== "call" || content.type !== "content") return;
    const output = (before.call.output + textIn([content.content])).slice(-liveOutput);
    this.put(id, { type: "call", call: { ...before.call, output } }, true);
  }

  private find(id: string): Item | undefined {
    return this.items.findLast((item) => item.id === id);
  }

  // Live updates may come just before a replay that repeats them. The replay's order is the log's, so it wins.
  private put(id: string, body: Body, isChange = false): void {
    const at = this.items.findLastIndex((item) => item.id === id);
    const before = this.items[at];
    if (before && (isChange || !this.replaying)) {
      this.items[at] = { ...body, id, seq: before.seq };
    } else {
      if (before) this.items.splice(at, 1);
      this.items.push({ ...body, id, seq: this.next });
    }
  }
}

const typeOf = (update: string) => (update.startsWith("agent_thought") ? "thought" : "reply");
