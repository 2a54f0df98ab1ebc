// Keeps a transcript in step with the daemon: the latest page, earlier ones on demand, and no gap after a reconnection.
import { batch, signal } from "@preact/signals";

import type { Option, Update } from "../../acp";
import type { Daemon } from "../../daemon";
import type { Body, Item } from "./items";
import { Transcript } from "./transcript";

const pageSize = 30;

export class Line {
  readonly items = signal<readonly Item[]>([]);
  readonly loaded = signal(false);
  /** Where the page before the first item ends, if there is one. */
  readonly before = signal<number | undefined>(undefined);
  private transcript = new Transcript();
  /** What has come since a resumption was asked for. */
  private held?: [Update, number | undefined][];
  private isStale = true;
  private syncs = 0;
  private paging?: Promise<void>;
  private frame = 0;

  constructor(private readonly daemon: Daemon) {}

  /** With no wait for the next frame, unlike `items`. */
  get latest(): readonly Item[] {
    return this.transcript.items;
  }

  take(update: Update, seq?: number): void {
    if (this.held) return void this.held.push([update, seq]);
    this.transcript.apply(update, seq);
    this.publishSoon();
  }

  note(note: Omit<Body & { type: "note" }, "type">): void {
    this.transcript.note({ type: "note", ...note });
    this.publishSoon();
  }

  withdrawActions(): void {
    const { transcript } = this;
    transcript.items = transcript.items.map((item) => (item.type === "note" ? { ...item, action: undefined } : item));
    this.publishSoon();
  }

  /** For a session that has just been made. */
  begin(): void {
    this.held = undefined;
    this.isStale = false;
    this.loaded.value = true;
  }

  /** Attaches. Gives the session's options, unless a later call has taken over. */
  async sync(sessionId: string, isOtherBranch = false): Promise<Option[] | undefined> {
    const sync = ++this.syncs;
    this.isStale ||= isOtherBranch;
    this.held = [];
    if (this.isStale) {
      const page = await this.daemon.call("_tenon/history", { sessionId, limit: pageSize });
      if (sync !== this.syncs) return;
      this.transcript = new Transcript();
      this.transcript.prepend(page.messages);
      this.transcript.next = page.last + 1;
      batch(() => {
        this.before.value = page.before;
        this.items.value = [...this.transcript.items];
        this.begin();
      });
      this.held = [];
    }
    const replayFrom = { type: "_tenon/seq", seq: this.transcript.next };
    const { configOptions } = await this.daemon.call("session/resume", { sessionId, replayFrom });
    if (sync !== this.syncs) return;
    this.transcript.replay(this.held);
    this.held = undefined;
    this.publishSoon();
    return configOptions;
  }

  loadEarlier(sessionId: string, limit = pageSize): Promise<void> {
    const { transcript } = this;
    const load = async (before: number) => {
      const page = await this.daemon.call("_tenon/history", { sessionId, before, limit });
      if (transcript !== this.transcript) return;
      transcript.prepend(page.messages);
      batch(() => {
        this.before.value = page.before;
        this.items.value = [...transcript.items];
      });
    };
    if (this.before.value) this.paging ??= load(this.before.value).finally(() => (this.paging = undefined));
    return this.paging ?? Promise.resolve();
  }

  /** The last item that fits, however far back it is. */
  async find(sessionId: string, fits: (item: Item) => boolean): Promise<Item | undefined> {
    while (!this.latest.some(fits) && this.before.value) await this.loadEarlier(sessionId, 300);
    return this.latest.findLast(fits);
  }

  private publishSoon(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.items.value = [...this.transcript.items];
    });
  }
}
