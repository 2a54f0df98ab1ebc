import "../styles/base.css";

import { effect, signal } from "@preact/signals";
import { render } from "preact";

import { Chat } from "../chat";
import { messageOf } from "../rpc";
import { notifyOfSessions, showTitle } from "./attention";
import { daemon, refused } from "./connection";
import { Frame } from "./frame";
import { browserHost } from "./host";
import { amend, route } from "./route";
import { theme } from "./storage";
import { words } from "./strings";

const started = signal<Chat>();
const problem = signal<string>();

function start(cwd: string): void {
  const chat = new Chat(daemon, browserHost(cwd));
  showTitle(chat);
  notifyOfSessions(chat);
  // A link to a session opens it once, so that a reload does not go back to it.
  route.subscribe(({ page, query: { session, seq } }) => {
    if (page !== "chat" || !session) return;
    chat.take({ type: "open", sessionId: session, seq: Number(seq) || undefined });
    amend({ session: undefined, seq: undefined });
  });
  started.value = chat;
}

function App() {
  if (started.value && !refused.value) return <Frame chat={started.value} />;
  const link = daemon.link.value;
  const reason = refused.value ? words.link.refused : link.state === "down" ? link.reason : problem.value;
  return (
    <main class="doorstep">
      <img src="icon.svg" alt="" />
      <h1>{refused.value ? words.link.refusedTitle : words.link.connecting}</h1>
      <p class="dim" role="alert">
        {reason}
      </p>
    </main>
  );
}

effect(() => void (document.documentElement.dataset.theme = theme.value));
effect(() => {
  if (!daemon.isUp || started.peek()) return;
  daemon.call("_tenon/web/info", {}).then(
    ({ cwd }) => start(cwd),
    (error) => (problem.value = messageOf(error)),
  );
});
render(<App />, document.body);
