// The view's state: its tabs, and what a host can ask of it.
import { batch, computed, effect, signal, untracked } from "@preact/signals";

import type { Daemon } from "../../daemon";
import type { Chip, Command, Host, Status } from "../../host";
import { Code, failedWith } from "../../rpc";
import { route } from "./events";
import { List } from "./list";
import { Session } from "./session";

interface Kept {
  tabs?: { id?: string; cwd: string; title: string; text: string; editing?: { id: string; aside: string } }[];
  front?: number;
}

/** What is open over the conversation. */
export type Opened = { anchor?: Element } & (
  | { name: "sessions" | "menu" | "models" | "keys" | "branches" | "jobs" | "context" | "shortcuts" }
  | { name: "option" | "message"; id: string }
  | { name: "provider"; provider: string }
);

export class Chat {
  readonly list: List;
  readonly tabs = signal<readonly Session[]>([]);
  readonly front;
  readonly context = signal<Chip[]>([]);
  readonly sheet = signal<Opened | undefined>(undefined);
  /** Counts the requests to focus the input. */
  readonly focusings = signal(0);
  readonly status = computed((): Status => {
    const { id, title, cwd, activity } = this.front.value;
    const tabs = this.tabs.value.flatMap((tab) => tab.id.value ?? []);
    return { sessionId: id.value, title: title.value || undefined, cwd: cwd.value, activity: activity.value, tabs };
  });

  constructor(
    readonly daemon: Daemon,
    readonly host: Host,
  ) {
    this.list = new List(daemon);
    const kept = (host.kept ?? {}) as Kept;
    this.tabs.value = (kept.tabs ?? []).map(({ id, cwd, title, text, editing }) => {
      const tab = new Session(daemon, cwd, id);
      tab.title.value = title;
      tab.draft.text.value = editing?.aside ?? text;
      if (editing) tab.draft.edit(editing.id, { text, chips: [] });
      return tab;
    });
    this.front = signal(this.tabs.value[kept.front ?? 0] ?? this.addTab());

    route(daemon, (id) => this.tabOf(id));
    daemon.on("_tenon/open", ({ target, cwd, title }) => {
      const tab = this.tabOf(target) ?? this.addTab(target, cwd);
      tab.title.value ||= title;
      this.front.value = tab;
    });
    daemon.on("_tenon/sessions/deleted", ({ sessionId }) => {
      const tab = this.tabOf(sessionId);
      if (!tab?.title.value) return;
      if (!tab.draft.isEmpty) this.addTab(undefined, tab.cwd.value).draft.giveBack(tab.draft.take());
      this.close(tab);
    });
    effect(() => {
      const { isUp } = daemon;
      untracked(() => this.reconnect(isUp));
    });
    effect(() => {
      const front = this.front.value;
      if (daemon.isUp) void untracked(() => front.attached());
    });
    effect(() => host.report(this.status.value));
    effect(() => host.keep(this.toKeep()));
  }

  take(command: Command): void {
    const { draft, outbox } = this.front.value;
    switch (command.type) {
      case "context":
        this.context.value = command.chips;
        return;
      case "sessions":
        this.sheet.value = { name: "sessions" };
        return;
      case "stop":
        return this.front.value.stop();
      case "open":
        this.open(command.sessionId, command.seq);
        break;
      case "new": {
        const { cwd = this.host.cwd } = command;
        const blank = this.tabs.value.find((tab) => tab.cwd.value === cwd && this.isBlank(tab));
        this.front.value = blank ?? this.addTab(undefined, cwd);
        break;
      }
      case "attach":
        draft.attach(command.chip);
        break;
      case "prompt": {
        const { text, chips = [] } = command;
        if (command.send) {
          void this.connected().then(() => outbox.send({ text, chips }));
        } else {
          draft.add(text);
          for (const chip of chips) draft.attach(chip);
        }
      }
    }
    this.focus();
  }

  focus(): void {
    this.sheet.value = undefined;
    this.focusings.value++;
  }

  /** The session runs on. */
  close(tab: Session): void {
    const at = this.tabs.value.indexOf(tab);
    // A sheet acts on whichever session is in front. Only the list is about them all.
    if (this.front.value === tab && this.sheet.value?.name !== "sessions") this.sheet.value = undefined;
    if (tab.id.value) this.daemon.notify("_tenon/detach", { sessionId: tab.id.value });
    batch(() => {
      const tabs = (this.tabs.value = this.tabs.value.filter((each) => each !== tab));
      if (this.front.value === tab) this.front.value = tabs[at] ?? tabs[at - 1] ?? this.addTab();
    });
  }

  async fork(at?: string): Promise<void> {
    const session = this.front.value;
    const fork = await session.ask("session/fork", { _meta: { tenon: { at } } });
    if (fork) this.front.value = this.addTab(fork.sessionId, session.cwd.value);
  }

  private open(id: string, seq?: number): void {
    const left = this.front.value;
    const tab = this.tabOf(id) ?? this.addTab(id, this.list.get(id)?.cwd);
    tab.title.value ||= this.list.get(id)?.title ?? "…";
    this.front.value = tab;
    if (left !== tab && this.isBlank(left)) this.close(left);

    const locate = async () => {
      await this.connected();
      tab.cwd.value = (await this.list.find(id))?.cwd ?? tab.cwd.value;
      if (!seq) return;
      // What came live has no number of its own, so the line is loaded afresh.
      await tab.attach(true);
      const found = await tab.line.find(id, (item) => item.seq <= seq);
      tab.target.value = { id: found?.id };
    };
    locate().catch((error: unknown) => tab.failure.value || tab.complain(error));
  }

  private connected(): Promise<void> {
    return new Promise((resolve) => {
      const stop = effect(() => {
        if (!this.daemon.isUp) return;
        queueMicrotask(() => stop());
        resolve();
      });
    });
  }

  private reconnect(isUp: boolean): void {
    for (const tab of this.tabs.value) {
      if (!isUp) tab.lose();
      else if (tab.line.loaded.value) void tab.attached();
    }
    if (!isUp) return;
    this.list.watch().catch((error: unknown) => failedWith(error, Code.lost) || this.front.value.complain(error));
  }

  private tabOf(id: string): Session | undefined {
    return this.tabs.value.find((tab) => tab.id.value === id);
  }

  private isBlank(tab: Session): boolean {
    return !tab.title.value && tab.draft.isEmpty && tab.outbox.sending.value.length + tab.line.latest.length === 0;
  }

  private addTab(id?: string, cwd = this.host.cwd): Session {
    const tab = new Session(this.daemon, cwd, id);
    this.tabs.value = [...this.tabs.value, tab];
    return tab;
  }

  private toKeep(): Kept {
    const tabs = this.tabs.value.map(({ id, cwd, title, draft }) => {
      const editing = draft.editing.value && { id: draft.editing.value.id, aside: draft.editing.value.aside.text };
      return { id: id.value, cwd: cwd.value, title: title.value, text: draft.text.value, editing };
    });
    return { tabs, front: Math.max(this.tabs.value.indexOf(this.front.value), 0) };
  }
}
