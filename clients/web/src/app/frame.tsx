// The window: navigation, and the chat or a page beside it.
import "./frame.css";
import "./parts/overlays.css";

import { useComputed, useSignal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { type Chat, ChatView } from "../chat";
import { daemon } from "./connection";
import { Nav } from "./nav";
import type { PageProps } from "./parts/page";
import { Toasts } from "./parts/toast";
import { type PageName, route } from "./route";
import { words } from "./strings";

/** The component's code is fetched when it is first shown. */
function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  let loaded: ComponentType<Props> | undefined;
  return function OnDemand(props) {
    const outcome = useSignal<"loading" | "loaded" | "failed">("loading");
    const isUp = daemon.isUp;
    useEffect(() => {
      if (loaded || !isUp) return;
      load().then(
        (component) => {
          loaded = component;
          outcome.value = "loaded";
        },
        () => (outcome.value = "failed"),
      );
    }, [isUp]);
    if (outcome.value === "failed") {
      return (
        <p class="strip" role="alert">
          {words.link.outdated}
          <button class="button" onClick={() => location.reload()}>
            {words.link.reload}
          </button>
        </p>
      );
    }
    const Loaded = loaded;
    return Loaded ? <Loaded {...props} /> : null;
  };
}

const pages: Record<Exclude<PageName, "chat">, ComponentType<PageProps>> = {
  sessions: onDemand(async () => (await import("./pages/sessions/sessions")).Sessions),
  files: onDemand(async () => (await import("./pages/files/files")).Files),
  changes: onDemand(async () => (await import("./pages/changes/changes")).Changes),
  usage: onDemand(async () => (await import("./pages/usage/usage")).Usage),
  memory: onDemand(async () => (await import("./pages/memory")).Memory),
  settings: onDemand(async () => (await import("./pages/settings/settings")).Settings),
};
const Finder = onDemand(async () => (await import("./finder")).Finder);

export function Frame({ chat }: { chat: Chat }) {
  const { page, query } = route.value;
  const cwd = useComputed(() => chat.status.value.cwd).value;
  const finding = useSignal(false);
  const find = () => (finding.value = true);
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      event.preventDefault();
      finding.value = !finding.value;
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  useEffect(() => {
    // On a phone, a focused input would raise the keyboard.
    if (page === "chat" && matchMedia("(pointer: fine)").matches) chat.take({ type: "focus" });
    else if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [page]);

  const Page = page === "chat" ? undefined : pages[page];
  const link = daemon.link.value;
  return (
    <div class="frame">
      <Nav chat={chat} cwd={cwd} onFind={find} />
      <main ref={main} tabIndex={-1} aria-label={words.pages[page]}>
        {Page && link.state === "down" && (
          <p class="strip" role="alert">
            {link.reason}
          </p>
        )}
        <div class="frame-chat" inert={Boolean(Page)}>
          <h1 class="spoken">{words.pages.chat}</h1>
          <ChatView chat={chat} />
        </div>
        {Page && <Page key={cwd} chat={chat} cwd={cwd} query={query} onFind={find} />}
        <Toasts />
      </main>
      {finding.value && <Finder chat={chat} cwd={cwd} onClose={() => (finding.value = false)} />}
    </div>
  );
}
