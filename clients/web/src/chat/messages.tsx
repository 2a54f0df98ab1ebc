import { ChevronLeft, ChevronRight, Ellipsis, Pencil, RotateCcw, Star } from "lucide";
import { useEffect, useMemo, useState } from "preact/hooks";

import type { ContentBlock } from "../acp";
import { strings } from "../strings";
import { IconButton } from "../ui/icon";
import { Markdown } from "../ui/markdown";
import { CopyButton } from "../ui/surroundings";
import { ChipView, Zoomable } from "./chip";
import type { ItemProps } from "./item";
import { edit, retry } from "./state/actions";
import { chipOfBlock } from "./state/attachments";
import type { Fork } from "./state/forks";
import { isTyped, typedIn } from "./state/items";
import type { Session } from "./state/session";
import type { Props } from "./view";

const words = strings.message;

export function Prompt({ blocks }: { blocks: ContentBlock[] }) {
  const [isWhole, setWhole] = useState(false);
  const chips = useMemo(() => blocks.filter((block) => !isTyped(block)).map(chipOfBlock), [blocks]);
  const text = typedIn(blocks);
  const start = text.slice(0, 1500).split("\n", 14).join("\n");
  return (
    <div class="prompt">
      {chips.length > 0 && (
        <div class="row wrap">
          {chips.map((chip) =>
            chip.block?.type === "image" ? <Zoomable block={chip.block} alt={chip.label} /> : <ChipView chip={chip} />,
          )}
        </div>
      )}
      {text && <p class="verbatim">{isWhole || start === text ? text : `${start}…`}</p>}
      {start !== text && (
        <button type="button" class="small dim" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? words.less : words.whole}
        </button>
      )}
    </div>
  );
}

function Switcher({ session, fork: { ways, taken } }: { session: Session; fork: Fork }) {
  const at = ways.indexOf(taken);
  const go = (id?: number) => ({
    disabled: id === undefined || session.isBusy,
    onClick: () => void session.ask("_tenon/branches/switch", { id }),
  });
  return (
    <span class="row switcher small dim" role="group" aria-label={words.branch(at + 1, ways.length)}>
      <IconButton icon={ChevronLeft} label={words.previousBranch} {...go(ways[at - 1])} />
      {at + 1}/{ways.length}
      <IconButton icon={ChevronRight} label={words.nextBranch} {...go(ways[at + 1])} />
    </span>
  );
}

function MoreButton({ chat, id }: Props & { id: string }) {
  const open = (anchor: Element) => (chat.sheet.value = { name: "message", id, anchor });
  return <IconButton icon={Ellipsis} label={words.more} onClick={(event) => open(event.currentTarget)} />;
}

export function UserMessage({ chat, session, item, fork }: ItemProps<"user">) {
  const isOmitted = session.omitted.value.has(item.id);
  return (
    <article class={isOmitted ? "message omitted" : "message"}>
      <h2 class="spoken">{words.you}</h2>
      <Prompt blocks={item.blocks} />
      <div class="actions floating row">
        <CopyButton text={typedIn(item.blocks)} />
        <IconButton icon={Pencil} label={words.edit} onClick={() => void edit(chat, session, item)} />
        <MoreButton chat={chat} session={session} id={item.id} />
      </div>
      {fork && <Switcher session={session} fork={fork} />}
      {isOmitted && <p class="small dim">{words.omitted}</p>}
    </article>
  );
}

const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

/** Spreads what comes in bursts over the next frames. */
function useSmooth(text: string, isLive: boolean): string {
  const [shown, setShown] = useState(text.length);
  const isBehind = isLive && shown < text.length && !prefersStill.matches;
  useEffect(() => {
    if (!isBehind) return setShown(text.length);
    const frame = requestAnimationFrame(() => setShown(shown + Math.max(Math.ceil((text.length - shown) / 4), 3)));
    return () => cancelAnimationFrame(frame);
  }, [shown, isBehind]);
  return isBehind ? text.slice(0, shown).replace(/[\uD800-\uDBFF]$/, "") : text;
}

export function Reply(props: Omit<ItemProps, "item"> & { id: string; text: string }) {
  const { chat, session, id, text, isLive, endsTurn } = props;
  const [isStarred, isOmitted] = [session.starred.value.has(id), session.omitted.value.has(id)];
  const star = () => void session.ask("_tenon/stars/set", { messageId: id, starred: !isStarred });
  return (
    <article class={isOmitted ? "message omitted" : "message"} aria-busy={isLive}>
      <h2 class="spoken">{words.agent}</h2>
      <Markdown text={useSmooth(text, isLive)} />
      {isOmitted && <p class="small dim">{words.omitted}</p>}
      {!isLive && (
        <div class={endsTurn || isStarred ? "actions row" : "actions floating row"}>
          <CopyButton text={text} />
          <IconButton icon={Star} label={words.star} aria-pressed={isStarred} onClick={star} />
          <IconButton icon={RotateCcw} label={words.retry} onClick={() => retry(session, id)} />
          <MoreButton chat={chat} session={session} id={id} />
        </div>
      )}
    </article>
  );
}
