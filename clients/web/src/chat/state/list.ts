// All sessions, whichever client began them, kept current.
import { signal } from "@preact/signals";

import type { SessionInfo } from "../../acp";
import type { Daemon } from "../../daemon";

export class List {
  /** Newest first. */
  readonly sessions = signal<SessionInfo[]>([]);
  /** Set while there are older ones to load. */
  readonly cursor = signal<string | undefined>(undefined);
  private loading: Promise<void> = Promise.resolve();

  constructor(private readonly daemon: Daemon) {
    daemon.on("_tenon/sessions/changed", (info) => this.merge([info]));
    daemon.on("_tenon/sessions/deleted", ({ sessionId }) => {
      this.sessions.value = this.sessions.value.filter((info) => info.sessionId !== sessionId);
    });
  }

  get(id?: string): SessionInfo | undefined {
    return this.sessions.value.find((info) => info.sessionId === id);
  }

  /** For each new connection. */
  watch(): Promise<void> {
    this.daemon.notify("_tenon/sessions/watch", {});
    return (this.loading = this.load());
  }

  async load(cursor?: string): Promise<void> {
    const page = await this.daemon.call("session/list", { cursor });
    this.cursor.value = page.nextCursor;
    this.merge(page.sessions, cursor ? this.sessions.value : []);
  }

  async find(id: string): Promise<SessionInfo | undefined> {
    await this.loading;
    while (!this.get(id) && this.cursor.value) await this.load(this.cursor.value);
    return this.get(id);
  }

  private merge(news: SessionInfo[], known = this.sessions.value): void {
    const ids = new Set(news.map((info) => info.sessionId));
    this.sessions.value = [
      ...news.filter((info) => info.title),
      ...known.filter((info) => !ids.has(info.sessionId)),
    ].sort((one, other) => other.updatedAt.localeCompare(one.updatedAt));
  }
}
