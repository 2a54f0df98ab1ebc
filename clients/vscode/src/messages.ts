// What the extension and its webview post to each other.
import type { Command, Host, Link } from "../../web/src/host";

export interface Actions extends Required<Omit<Host, "cwd" | "kept">> {
  ready(): void;
  send(frame: string): void;
  /** The user has clicked or typed in the view while it has no connection. */
  wake(): void;
}

export type FromView = { [Name in keyof Actions]: { name: Name; args: Parameters<Actions[Name]> } }[keyof Actions];

/** They are posted in lists, as a streaming reply has many frames. */
export type ToView =
  | { type: "start"; cwd: string; kept: unknown }
  | { type: "folder"; cwd: string }
  | { type: "link"; link: Link }
  | { type: "frame"; frame: string }
  | { type: "command"; command: Command };
