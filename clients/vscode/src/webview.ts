// The entry of the webview: the shared chat view, with a host that is the extension.
import { h, render } from "preact";

import { Chat, ChatView } from "../../web/src/chat";
import { Daemon } from "../../web/src/daemon";
import type { Link } from "../../web/src/host";
import type { Actions, FromView, ToView } from "./messages";

declare function acquireVsCodeApi(): { postMessage(message: FromView): void };
const extension = acquireVsCodeApi();

function action<Name extends keyof Actions>(name: Name) {
  return (...args: Parameters<Actions[Name]>) => extension.postMessage({ name, args } as FromView);
}

let cwd = "";
let chat: Chat | undefined;
let wire: { onFrame(frame: string): void; onLink(link: Link): void } | undefined;

function start(kept: unknown): void {
  const daemon = new Daemon({ send: action("send"), connect: (onFrame, onLink) => (wire = { onFrame, onLink }) });
  chat = new Chat(daemon, {
    get cwd() {
      return cwd;
    },
    kept,
    keep: action("keep"),
    report: action("report"),
    copy: action("copy"),
    openPath: action("openPath"),
    openLink: action("openLink"),
    showDiff: action("showDiff"),
    review: action("review"),
    insert: action("insert"),
    dropContext: action("dropContext"),
  });
  render(h(ChatView, { chat }), document.body);
}

addEventListener("message", ({ data, origin }: MessageEvent<ToView[]>) => {
  if (origin !== window.origin) return;
  for (const message of data) {
    if ("cwd" in message) cwd = message.cwd;
    if (message.type === "start") start(message.kept);
    else if (message.type === "link") wire?.onLink(message.link);
    else if (message.type === "frame") wire?.onFrame(message.frame);
    else if (message.type === "command") chat?.take(message.command);
  }
});
for (const type of ["pointerdown", "keydown", "input"]) {
  addEventListener(type, () => chat?.daemon.link.value.state === "down" && action("wake")(), { capture: true });
}
action("ready")();
