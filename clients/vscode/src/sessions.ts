// The sessions of this workspace, and those that the editor is attached to: only they are told what it shows.
import { signal } from "@preact/signals";
import * as vscode from "vscode";

import type { SessionInfo } from "../../web/src/acp";
import type { Status } from "../../web/src/host";
import type { Connection } from "./connection";
import { keep, watch } from "./lifetime";
import { inWorkspace } from "./workspace";

export const stateOf = (session?: SessionInfo) => session?._meta?.tenon?.state;
export const titleOf = (session?: SessionInfo) => session?.title ?? "New session";

export class Sessions {
  /** Of this workspace, or with a tab. */
  readonly known = signal<ReadonlyMap<string, SessionInfo>>(new Map());
  /** What the chat view shows, once it has been opened. */
  readonly chat = signal<Status | undefined>(undefined);
  /** Those whose turn an inline edit or the chat participant is waiting for. */
  readonly driven = signal<readonly string[]>([]);

  private readonly stateChanges = keep(new vscode.EventEmitter<{ session: SessionInfo; was?: string }>());
  readonly onStateChange = this.stateChanges.event;
  private readonly attached = new Map<string, Promise<unknown>>();

  constructor(private readonly daemon: Connection) {
    daemon.on("_tenon/sessions/changed", (session) => this.note(session));
    daemon.on("_tenon/sessions/deleted", ({ sessionId }) => {
      this.known.value = new Map([...this.known.value].filter(([id]) => id !== sessionId));
    });
    daemon.onFresh(() => void this.load().catch(() => {})); // The next connection tries again.
    watch(() => {
      if (!daemon.isUp) return this.attached.clear();
      const wanted = [...(this.chat.value?.tabs ?? []), ...this.driven.value];
      for (const id of wanted) void this.attach(id);
      for (const id of this.attached.keys()) if (!wanted.includes(id)) this.detach(id);
    });
  }

  /** Whether the user is working with it, so that it may open files and diffs. */
  isInFront(sessionId: string): boolean {
    return this.chat.value?.sessionId === sessionId || this.driven.value.includes(sessionId);
  }

  isAttached(sessionId: string): boolean {
    return this.attached.has(sessionId);
  }

  inState(state: string): SessionInfo[] {
    return [...this.known.value.values()].filter((session) => stateOf(session) === state);
  }

  /** Never fails: whoever prompts a session that is gone hears of it then. */
  attach(sessionId: string): Promise<unknown> {
    const attaching =
      this.attached.get(sessionId) ??
      this.daemon.call("session/resume", { sessionId }).catch(() => this.attached.delete(sessionId));
    this.attached.set(sessionId, attaching);
    return attaching;
  }

  private detach(sessionId: string): void {
    this.attached.delete(sessionId);
    this.daemon.notify("_tenon/detach", { sessionId });
  }

  private async load(): Promise<void> {
    this.daemon.notify("_tenon/sessions/watch", {});
    const { sessions } = await this.daemon.call("session/list", {});
    const ours = sessions.filter((session) => this.isOurs(session));
    this.known.value = new Map(ours.map((session) => [session.sessionId, session]));
    for (const session of this.inState("needs_you")) this.stateChanges.fire({ session });
  }

  private isOurs({ sessionId, cwd }: SessionInfo): boolean {
    return this.isAttached(sessionId) || this.known.value.has(sessionId) || inWorkspace(cwd) !== undefined;
  }

  private note(session: SessionInfo): void {
    if (!this.isOurs(session)) return;
    const was = stateOf(this.known.value.get(session.sessionId));
    this.known.value = new Map(this.known.value).set(session.sessionId, session);
    if (stateOf(session) !== was) this.stateChanges.fire({ session, was });
  }
}
