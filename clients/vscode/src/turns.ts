// Runs a turn for a part of the editor other than the chat view.
import * as vscode from "vscode";

import type { ContentBlock, Update } from "../../web/src/acp";
import type { Connection } from "./connection";
import type { EditorState } from "./editor-state";
import type { Sessions } from "./sessions";

export interface Turn {
  sessionId: string;
  prompt: ContentBlock[];
  token: vscode.CancellationToken;
  onUpdate: (update: Update) => void;
}

/** The text that an update adds to the model's reply. */
export function replyText(update: Update): string {
  if (update.sessionUpdate !== "agent_message" && update.sessionUpdate !== "agent_message_chunk") return "";
  const blocks = [update.content ?? []].flat() as ContentBlock[];
  return blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
}

export class Turns {
  constructor(
    private readonly daemon: Connection,
    private readonly sessions: Sessions,
    private readonly editor: EditorState,
  ) {}

  async newSession(cwd: string, settings: Record<string, string> = {}): Promise<string> {
    return (await this.daemon.call("session/new", { cwd, _meta: { tenon: settings } })).sessionId;
  }

  /** Fails if the turn does. */
  async run({ sessionId, prompt, token, onUpdate }: Turn): Promise<void> {
    const { daemon, sessions } = this;
    sessions.driven.value = [...sessions.driven.value, sessionId];
    const updates: Update[] = [];
    let wake = () => {};
    const listeners = [
      { dispose: daemon.on("session/update", (event) => event.sessionId === sessionId && take(event.update)) },
      { dispose: daemon.link.subscribe(() => wake()) },
      token.onCancellationRequested(() => daemon.notify("session/cancel", { sessionId })),
    ];
    const take = (update: Update) => updates.push(update) && wake();
    try {
      await this.editor.beforePrompt();
      if (token.isCancellationRequested) return;
      const { messageId } = await daemon.call("session/prompt", { sessionId, prompt });
      let begun = false; // What comes before the prompt's echo is an earlier turn's.
      while (daemon.isUp) {
        for (const update of updates.splice(0)) {
          begun ||= update.sessionUpdate === "user_message" && update.messageId === messageId;
          if (!begun) continue;
          if (update.sessionUpdate === "state_update" && update.state === "idle") return throwIfFailed(update);
          onUpdate(update);
        }
        await new Promise<void>((resolve) => (wake = resolve));
      }
      throw new Error("The connection to the daemon was lost. The chat view has this session.");
    } finally {
      vscode.Disposable.from(...listeners).dispose();
      sessions.driven.value = sessions.driven.value.filter((id) => id !== sessionId);
    }
  }
}

function throwIfFailed(idle: Update): void {
  const { error } = idle as { error?: { message: string } };
  if (error) throw new Error(error.message);
}
