// Hosts the chat view, passes its frames to the daemon, and does for it what only an editor can.
import { randomUUID } from "node:crypto";

import { signal } from "@preact/signals";
import * as vscode from "vscode";

import type { Command, Proposal } from "../../web/src/host";
import type { EditorState } from "./editor-state";
import { insert, openLink, openPath } from "./editors";
import { complain, keep, watch } from "./lifetime";
import type { Actions, FromView, ToView } from "./messages";
import { program } from "./program";
import { Relay } from "./relay";
import type { Sessions } from "./sessions";
import { startIfStopped } from "./stopped";
import { folderFor, folders } from "./workspace";

interface Parts {
  context: vscode.ExtensionContext;
  sessions: Sessions;
  editor: EditorState;
  showDiff: (proposal: Proposal) => Promise<void>;
  review: (sessionId: string) => Promise<void>;
}

/** Only the view's script and its imports run, and nothing is fetched. Mermaid needs inline styles to measure text. */
function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const base = webview.asWebviewUri(folder).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource} 'unsafe-inline'`,
    "img-src data: blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
    <html lang="en">
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>tenon</title>
      <link rel="stylesheet" href="${base}/webview.css">
      <script type="module" nonce="${nonce}" src="${base}/webview.js"></script>
      <body style="height: 100vh; padding: 0"></body>
    </html>`;
}

export class ChatView implements vscode.WebviewViewProvider {
  readonly view = signal<vscode.WebviewView | undefined>(undefined);

  /** There is one while the view's script runs. */
  private relay?: Relay;
  private readonly outbox: ToView[] = [];
  private readonly early: Command[] = [];
  private sending = Promise.resolve();

  constructor(private readonly parts: Parts) {
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    keep(vscode.window.registerWebviewViewProvider("tenon.chat", this, options));
    keep({ dispose: () => this.disconnect() });
    keep(vscode.window.onDidChangeActiveTextEditor((editor) => editor && this.postFolder()));
    keep(vscode.workspace.onDidChangeWorkspaceFolders(() => this.postFolder()));
    watch(() => this.postContext());
  }

  /** Reveals the view, and gives it these commands once it can take them. */
  async show(...commands: Command[]): Promise<void> {
    await vscode.commands.executeCommand("tenon.chat.focus");
    for (const command of commands) {
      if (this.relay) this.post({ type: "command", command });
      else this.early.push(command);
    }
  }

  shows(sessionId: string): boolean {
    return this.view.value?.visible === true && this.parts.sessions.chat.value?.sessionId === sessionId;
  }

  reconnect(): void {
    this.relay?.restart();
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const folder = vscode.Uri.joinPath(this.parts.context.extensionUri, "dist", "view");
    const actions = this.actions();
    this.view.value = view;
    view.webview.options = { enableScripts: true, localResourceRoots: [folder] };
    view.webview.html = page(view.webview, folder);
    view.webview.onDidReceiveMessage(({ name, args }: FromView) => {
      const act = actions[name] as (...args: unknown[]) => unknown;
      Promise.resolve(act(...args)).catch(complain);
    });
    view.onDidDispose(() => {
      if (this.view.value !== view) return;
      this.disconnect();
      this.view.value = this.parts.sessions.chat.value = undefined;
    });
  }

  private actions(): { [Name in keyof Actions]: (...args: Parameters<Actions[Name]>) => unknown } {
    const { context, sessions, editor, showDiff, review } = this.parts;
    return {
      ready: () => this.connect(),
      send: (frame) => this.send(frame),
      wake: startIfStopped,
      keep: (state) => context.workspaceState.update("chat", state),
      report: (status) => (sessions.chat.value = status),
      copy: (text) => vscode.env.clipboard.writeText(text),
      dropContext: () => editor.withhold(),
      openPath,
      openLink,
      insert,
      showDiff,
      review,
    };
  }

  /** The script starts anew whenever the view is moved or reloaded. */
  private connect(): void {
    this.disconnect();
    this.relay = new Relay(program);
    this.post({ type: "start", cwd: folderFor(), kept: this.parts.context.workspaceState.get("chat") });
    this.postContext();
    for (const command of this.early.splice(0)) this.post({ type: "command", command });
    this.relay.connect(
      (frame) => this.post({ type: "frame", frame }),
      (link) => this.post({ type: "link", link }),
    );
  }

  private disconnect(): void {
    this.relay?.dispose();
    this.relay = undefined;
    this.outbox.length = 0;
  }

  /** A prompt waits until the daemon has the editor's state, and later frames wait behind it. */
  private send(frame: string): void {
    const { relay, parts } = this;
    const { method, params } = JSON.parse(frame) as { method?: string; params: { sessionId: string } };
    const brief = () => Promise.allSettled([parts.sessions.attach(params.sessionId), parts.editor.beforePrompt()]);
    this.sending = this.sending.then(async () => {
      if (method === "session/prompt") await brief();
      relay?.send(frame);
    });
  }

  private postContext(): void {
    this.post({ type: "command", command: { type: "context", chips: this.parts.editor.chips.value } });
  }

  private postFolder(): void {
    if (folders().length > 0) this.post({ type: "folder", cwd: folderFor() });
  }

  private post(message: ToView): void {
    if (!this.relay || this.outbox.push(message) > 1) return;
    setImmediate(() => void this.view.peek()?.webview.postMessage(this.outbox.splice(0)));
  }
}
