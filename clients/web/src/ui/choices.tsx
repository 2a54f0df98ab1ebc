// A list that is steered from a text field, which keeps the focus.
import { Check, type IconNode } from "lucide";
import { useEffect, useId, useState } from "preact/hooks";

import { Icon } from "./icon";

export interface Choice {
  label: string;
  detail?: string;
  icon?: IconNode;
  current?: boolean;
  choose: () => void;
}

export function useChoices(choices: Choice[], label: string, query: string) {
  const id = useId();
  const [moved, setMoved] = useState<{ query: string; to: number }>();
  const start = query ? 0 : choices.findIndex((choice) => choice.current);
  const at = Math.max(Math.min(moved?.query === query ? moved.to : start, choices.length - 1), 0);
  const active = choices.length > 0 ? `${id}-${at}` : undefined;
  useEffect(() => document.getElementById(active ?? "")?.scrollIntoView({ block: "nearest" }), [active]);

  return {
    selected: choices[at],
    /** For the field. */
    attributes: { "aria-controls": active && id, "aria-activedescendant": active },
    /** Whether the key was the list's. */
    press: (event: KeyboardEvent): boolean => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!active || event.isComposing || (!step && event.key !== "Enter")) return false;
      event.preventDefault();
      if (step) setMoved({ query, to: (at + step + choices.length) % choices.length });
      else choices[at]?.choose();
      return true;
    },
    list: active && (
      <ul id={id} class="choices" role="listbox" aria-label={label} onMouseDown={(event) => event.preventDefault()}>
        {choices.map((choice, n) => (
          <li id={`${id}-${n}`} role="option" aria-selected={n === at} onClick={choice.choose}>
            {choice.icon && <Icon of={choice.icon} class="dim" />}
            <span class="choice-words">
              <span>{choice.label}</span> {choice.detail && <span class="small dim">{choice.detail}</span>}
            </span>
            {choice.current && <Icon of={Check} />}
          </li>
        ))}
      </ul>
    ),
  };
}
