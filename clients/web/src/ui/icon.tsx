import type { IconNode } from "lucide";
import { type ComponentProps, h } from "preact";

export function Icon({ of, class: more = "" }: { of: IconNode; class?: string }) {
  return (
    <svg
      class={`icon ${more}`}
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      stroke-width="2"
      stroke-linecap="round"
      stroke-linejoin="round"
      aria-hidden="true"
    >
      {of.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}

type Props = { icon: IconNode; label: string; class?: string } & Omit<ComponentProps<"button">, "icon" | "class">;

export function IconButton({ icon, label, class: more = "", ...rest }: Props) {
  return (
    <button type="button" class={`icon-button ${more}`} title={label} aria-label={label} {...rest}>
      <Icon of={icon} />
    </button>
  );
}
