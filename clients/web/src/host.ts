// What the chat view and the program around it say to each other. All of it is plain data, so it can be posted.
import type { ContentBlock } from "./acp";

/** With `down`, the reason is shown to the user. The host goes on trying by itself. */
export type Link = { state: "connecting" } | { state: "up" } | { state: "down"; reason?: string };

/** The way to the daemon, a JSON-RPC message a frame. Each `up` is a new connection that has said `_tenon/hello`. */
export interface Wire {
  send(frame: string): void;
  /** Called once. */
  connect(onFrame: (frame: string) => void, onLink: (link: Link) => void): void;
}

/** Something that goes with the next message, shown above the input. */
export interface Chip {
  /** A chip replaces the one with its id. */
  id: string;
  label: string;
  /** What a click opens. */
  path?: string;
  line?: number;
  /** What is sent. Absent where the host tells the daemon itself. */
  block?: ContentBlock;
}

/** What a host asks of the view, through `Chat.take`. */
export type Command =
  /** With `seq`, at that message. */
  | { type: "open"; sessionId: string; seq?: number }
  | { type: "new"; cwd?: string }
  | { type: "sessions" }
  | { type: "focus" }
  | { type: "stop" }
  | { type: "attach"; chip: Chip }
  /** What the editor reports by itself, such as the selection. These replace the last, and stay after a message. */
  | { type: "context"; chips: Chip[] }
  /** Adds to what is typed. With `send` it is sent at once with these chips, and what is typed stays. */
  | { type: "prompt"; text: string; chips?: Chip[]; send?: boolean };

export type Activity = "idle" | "running" | "requires_action";

/** The session in front. It has no id before its tab is first connected. */
export interface Status {
  sessionId?: string;
  title?: string;
  cwd: string;
  activity: Activity;
  /** The sessions that have a tab. */
  tabs: string[];
}

/** A change that a call has made, or will make if it is approved. */
export interface Proposal {
  sessionId: string;
  toolCallId: string;
  path: string;
  /** In the unified format. */
  patch: string;
  pending: boolean;
}

/** The view offers an optional action only where the host has it. Paths are absolute, and lines count from 1. */
export interface Host {
  /** The folder of new sessions. */
  readonly cwd: string;
  /** What was last given to `keep`: the tabs and what is typed in them. */
  readonly kept: unknown;
  keep(state: unknown): void;
  report(status: Status): void;
  copy(text: string): void;
  openPath(path: string, line?: number): void;
  /** Only http, https and mailto. */
  openLink(url: string): void;
  showDiff?(proposal: Proposal): void;
  /** Shows the session's pending changes, to keep or undo by hunk. */
  review?(sessionId: string): void;
  /** Puts code at the editor's cursor. */
  insert?(text: string): void;
  /** The user has removed a chip of the `context` command. */
  dropContext?(id: string): void;
}
