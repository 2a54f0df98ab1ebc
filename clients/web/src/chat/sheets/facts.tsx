import type { ComponentChildren } from "preact";

import { dollars, duration, tokens } from "../../format";
import { strings } from "../../strings";
import { Markdown } from "../../ui/markdown";
import { useAnswer } from "../../ui/use-answer";
import { Fold } from "../fold";
import type { SheetProps } from ".";

function Facts({ rows }: { rows: (readonly [ComponentChildren, ComponentChildren])[] }) {
  return (
    <dl class="facts">
      {rows.map(([name, value]) => (
        <div class="row">
          <dt class="grow dim">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Context({ session }: SheetProps) {
  const words = strings.gauges;
  const [use, turn] = [session.use.value, session.lastTurn.value];
  const { value } = useAnswer(() => session.ask("_tenon/window", {}), [use?.used]);
  if (!value) return null;
  const total = use?.total;
  return (
    <>
      <p>{words.used(tokens(value.used), tokens(value.size))}</p>
      <progress aria-label={words.title} value={value.used} max={value.size} />
      <Facts rows={value.parts.map((part) => [part.name, tokens(part.tokens)])} />
      {total && (
        <Facts
          rows={[
            [words.input, words.withCached(tokens(total.input), tokens(total.cached))],
            [words.output, tokens(total.output)],
            [words.cost, use.cost === undefined ? words.unpriced : dollars(use.cost)],
            ...(turn ? [[words.lastTurn, `${duration(turn.seconds)} · ${words.speed(turn.speed)}`] as const] : []),
          ]}
        />
      )}
      {value.summary && (
        <Fold head={words.summary}>
          <Markdown text={value.summary} />
        </Fold>
      )}
    </>
  );
}

export function Shortcuts() {
  return <Facts rows={strings.shortcuts.all.map(([keys, meaning]) => [meaning, <kbd>{keys}</kbd>])} />;
}
