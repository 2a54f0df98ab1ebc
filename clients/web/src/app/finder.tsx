// One box that goes to any page, session or file.
import { useSignal } from "@preact/signals";
import { File, Folder, type IconNode, MessageSquare, Plus, Search, TextSearch } from "lucide";
import { useEffect, useState } from "preact/hooks";

import type { Chat } from "../chat";
import { baseName } from "../format";
import { Dialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { daemon } from "./connection";
import { pageIcons } from "./nav";
import { useQuery } from "./parts/query";
import { go, pageNames } from "./route";
import { words } from "./strings";

interface Place {
  icon: IconNode;
  label: string;
  detail?: string;
  visit(): void;
}

function placesFor(chat: Chat, text: string, files: string[]): Place[] {
  const wanted = text.toLowerCase().split(/\s+/);
  const fits = ({ label }: Place) => wanted.every((word) => label.toLowerCase().includes(word));
  const pages = pageNames.map((page) => ({ icon: pageIcons[page], label: words.pages[page], visit: () => go(page) }));
  const start = (cwd?: string) => () => {
    chat.take({ type: "new", cwd });
    go("chat");
  };
  const folders = [...new Set(chat.list.sessions.value.map(({ cwd }) => cwd))];
  const elsewhere = (cwd: string) => ({
    icon: Folder,
    label: words.finder.startIn(baseName(cwd)),
    detail: cwd,
    visit: start(cwd),
  });
  const sessions = chat.list.sessions.value.flatMap(({ title, cwd, sessionId: session }) =>
    title ? [{ icon: MessageSquare, label: title, detail: baseName(cwd), visit: () => go("chat", { session }) }] : [],
  );
  const search = { icon: TextSearch, label: words.finder.search(text), visit: () => go("sessions", { q: text }) };
  return [
    ...[{ icon: Plus, label: words.finder.start, visit: start() }, ...pages].filter(fits),
    ...sessions.filter(fits).slice(0, 5),
    ...(text ? folders.map(elsewhere).filter(fits).slice(0, 3) : []),
    ...(text.startsWith("/") ? [elsewhere(text)] : []),
    ...files.map((path) => ({ icon: File, label: baseName(path), detail: path, visit: () => go("files", { path }) })),
    ...(text ? [search] : []),
  ];
}

export function Finder({ chat, cwd, onClose }: { chat: Chat; cwd: string; onClose: () => void }) {
  const typed = useSignal("");
  const chosen = useSignal(0);
  const query = typed.value.trim();
  const files = useQuery(
    async () =>
      /^[^/]/.test(query) ? (await daemon.call("_tenon/files/complete", { cwd, query, limit: 12 })).matches : [],
    [query],
  );
  const paths = (files.data ?? []).map(({ path }) => path).filter((path) => !path.endsWith("/"));
  const places = placesFor(chat, query, paths);
  const index = Math.min(chosen.value, places.length - 1);

  function visit(place?: Place) {
    onClose();
    place?.visit();
  }

  // Enter may come before the files for what was typed.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (entered && (files.isCurrent || !daemon.isUp)) visit(places[index]);
  });
  useEffect(() => void document.getElementById(`place-${index}`)?.scrollIntoView({ block: "nearest" }), [index]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    chosen.value = (index + step + places.length) % places.length;
    setEntered(step === 0);
  }

  return (
    <Dialog class="finder" label={words.finder.name} onClose={onClose}>
      <div class="row">
        <Icon of={Search} class="dim" />
        <input
          class="grow"
          role="combobox"
          aria-label={words.finder.hint}
          aria-expanded
          aria-controls="places"
          aria-activedescendant={`place-${index}`}
          placeholder={words.finder.hint}
          spellcheck={false}
          onKeyDown={onKeyDown}
          onInput={({ currentTarget }) => {
            typed.value = currentTarget.value;
            chosen.value = 0;
          }}
        />
      </div>
      <div id="places" role="listbox" aria-label={words.finder.name}>
        {places.map((place, n) => (
          <div id={`place-${n}`} class="row" role="option" aria-selected={n === index} onClick={() => visit(place)}>
            <Icon of={place.icon} class="dim" />
            <span class="clip">{place.label}</span>
            <span class="clip grow dim small">{place.detail}</span>
          </div>
        ))}
      </div>
    </Dialog>
  );
}
