// Tells a screen reader what has happened, once it has. The conversation itself is silent, as it changes by the letter.
import { useSignalEffect } from "@preact/signals";
import { useRef, useState } from "preact/hooks";

import { strings } from "../strings";
import type { Item } from "./state/items";
import type { Session } from "./state/session";

function wordsFor(item: Item): string {
  if (item.type === "end") return item.end.error ?? strings.ends[item.end.stop] ?? "";
  if (item.type === "call") return item.call.title;
  return item.type === "reply" || item.type === "note" || item.type === "answer" ? item.text.slice(0, 4000) : "";
}

export function Announcer({ session }: { session: Session }) {
  const [said, say] = useState<{ id: string; text: string }[]>([]);
  const told = useRef<Set<string>>(undefined);
  useSignalEffect(() => {
    if (!session.line.loaded.value) return;
    const items = session.line.items.value.slice(-10);
    // Another branch is no news.
    if (!told.current || (told.current.size > 0 && !items.some((item) => told.current?.has(item.id)))) {
      told.current = new Set(items.map((item) => item.id));
    }
    const isWriting = session.activity.value === "running" && items.at(-1)?.type === "reply";
    const news = [
      ...items.slice(0, isWriting ? -1 : undefined).map((item) => ({ id: item.id, text: wordsFor(item) })),
      ...session.questions.value.map((question) => ({
        id: `question ${question.key}`,
        text: strings.question.announce(question.type === "approval" ? question.request.title : question.question),
      })),
    ].filter(({ id }) => !told.current?.has(id));
    for (const { id } of news) told.current.add(id);
    if (news.some(({ text }) => text)) say(news);
  });
  return (
    <div class="spoken" aria-live="polite">
      {said.map(({ id, text }) => text && <p key={id}>{text}</p>)}
    </div>
  );
}
