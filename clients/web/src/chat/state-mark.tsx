import { CircleAlert, CircleCheck, CircleX, type IconNode, LoaderCircle, MessageSquare } from "lucide";

import { strings } from "../strings";
import { Icon } from "../ui/icon";

const marks: Record<string, [IconNode, string]> = {
  running: [LoaderCircle, "spin"],
  needs_you: [CircleAlert, "warning"],
  done: [CircleCheck, "dim"],
  failed: [CircleX, "bad"],
};

export function StateMark({ state = "idle" }: { state?: string }) {
  const [icon, look] = marks[state] ?? [MessageSquare, "dim"];
  return (
    <span class="row state-mark" role="img" aria-label={strings.states[state]} title={strings.states[state]}>
      <Icon of={icon} class={look} />
    </span>
  );
}
