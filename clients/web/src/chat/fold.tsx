import { ChevronRight } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { Icon } from "../ui/icon";

interface Props {
  head: ComponentChildren;
  /** Links and buttons of its own, after the head. */
  beside?: ComponentChildren;
  /** Holds until the user chooses. */
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** What is folded away is not drawn at all. */
export function Fold({ head, beside, open = false, class: look = "", children }: Props) {
  const [chosen, choose] = useState<boolean>();
  const isOpen = Boolean(children) && (chosen ?? open);
  return (
    <div class={`fold ${look}`}>
      <div class="fold-head row">
        {children ? (
          <button type="button" class="fold-toggle row" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
            {head}
            <Icon of={ChevronRight} class="chevron" />
          </button>
        ) : (
          <span class="fold-toggle row">{head}</span>
        )}
        {beside}
      </div>
      {isOpen && <div class="fold-body">{children}</div>}
    </div>
  );
}
