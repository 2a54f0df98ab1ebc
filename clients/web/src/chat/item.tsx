import { Brain, CircleAlert, CirclePause, Shrink } from "lucide";

import { strings } from "../strings";
import { Icon } from "../ui/icon";
import { Markdown } from "../ui/markdown";
import { pure } from "../ui/pure";
import { CallCard } from "./call";
import { Fold } from "./fold";
import { Prompt, Reply, UserMessage } from "./messages";
import { retry } from "./state/actions";
import type { Fork } from "./state/forks";
import type { Item, ItemOf } from "./state/items";
import type { Props } from "./view";

const words = strings.conversation;

export interface ItemProps<Type extends Item["type"] = Item["type"]> extends Props {
  item: ItemOf<Type>;
  /** It is being written, or run. */
  isLive: boolean;
  isLast: boolean;
  endsTurn: boolean;
  isSought: boolean;
  fork?: Fork;
}

function Thought({ text, isLive }: { text: string; isLive: boolean }) {
  const gist = (isLive ? text.slice(-300).trim().split("\n").pop() : text.slice(0, 300))?.replaceAll("*", "");
  const head = (
    <>
      <Icon of={Brain} />
      <span>{isLive ? words.thinking : words.thought}</span>
      <span class="clip gist" aria-hidden="true">
        {gist}
      </span>
    </>
  );
  return (
    <Fold class="aside" head={head}>
      <Markdown text={text} />
    </Fold>
  );
}

function Compaction({ status, text }: ItemOf<"compaction">) {
  const head = (
    <>
      <Icon of={Shrink} />
      <span class="clip">{words.compaction[status]}</span>
    </>
  );
  return (
    <Fold class="aside" head={head} open={status === "failed"}>
      {text && <Markdown text={text} />}
    </Fold>
  );
}

function End({ chat, session, item: { end }, isLast }: ItemProps<"end">) {
  const failed = end.stop === "error";
  const prompt = session.line.latest.findLast((item) => item.type === "user");
  const goOn = () => void session.outbox.send({ text: words.continuePrompt, chips: [] });
  return (
    <div class={failed ? "notice" : "row wrap dim"}>
      <p class={failed ? "row bad" : "row"}>
        <Icon of={failed ? CircleAlert : CirclePause} />
        <span class="verbatim">{end.error ?? strings.ends[end.stop]}</span>
      </p>
      {isLast && !session.isBusy && (
        <div class="row wrap small">
          <button type="button" class="button" onClick={goOn}>
            {words.continue}
          </button>
          {prompt && (
            <button type="button" class="button" onClick={() => retry(session, prompt.id)}>
              {strings.message.retry}
            </button>
          )}
          {failed && (
            <button type="button" class="button" onClick={() => (chat.sheet.value = { name: "models" })}>
              {words.otherModel}
            </button>
          )}
        </div>
      )}
    </div>
  );
}

// An answer is laid out in columns already, unless it is a list or holds code.
function Answer({ command, text }: ItemOf<"answer">) {
  return (
    <>
      <Prompt blocks={[{ type: "text", text: command }]} />
      <div class="answer">{/^(```|- )/m.test(text) ? <Markdown text={text} /> : <p class="verbatim">{text}</p>}</div>
    </>
  );
}

function body({ item, ...rest }: ItemProps) {
  switch (item.type) {
    case "user":
      return <UserMessage {...rest} item={item} />;
    case "reply":
      return <Reply {...rest} id={item.id} text={item.text} />;
    case "thought":
      return <Thought text={item.text} isLive={rest.isLive} />;
    case "call":
      return <CallCard {...rest} item={item} />;
    case "compaction":
      return <Compaction {...item} />;
    case "end":
      return <End {...rest} item={item} />;
    case "answer":
      return <Answer {...item} />;
    case "note":
      return (
        <p class={`row wrap small ${item.tone}`}>
          <span class="verbatim">
            {item.text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? <code>{part}</code> : part))}
          </span>
          {item.action && (
            <button type="button" class="button" onClick={item.action.run}>
              {item.action.label}
            </button>
          )}
        </p>
      );
  }
}

export const ItemView = pure((props: ItemProps) => (
  <div class={`item item-${props.item.type}${props.isSought ? " sought" : ""}`}>{body(props)}</div>
));
