import { Pencil, Target } from "lucide";
import { useState } from "preact/hooks";

import { strings } from "../strings";
import { Icon, IconButton } from "../ui/icon";
import { LineInput } from "../ui/line-input";
import { textIn } from "./state/items";
import type { Session } from "./state/session";

export function Goal({ session }: { session: Session }) {
  const [isEditing, setEditing] = useState(false);
  const goal = session.goal.value;
  // It starts as the first message, and says nothing new while that is the only one.
  const prompts = session.line.items.value.filter((item) => item.type === "user");
  const [only] = prompts.length === 1 && !session.line.before.value ? prompts : [];
  if (!goal || (only && textIn(only.blocks).startsWith(goal.slice(0, 40)))) return null;
  const save = async (text: string) => {
    const saved = text === goal.replace(/[\r\n]/g, "") || Boolean(await session.ask("_tenon/goal/set", { text }));
    setEditing(!saved);
    return saved;
  };
  return (
    <div class="goal small">
      <div class="column">
        {isEditing ? (
          <LineInput label={strings.goal.label} initial={goal} onEnter={save} onLeave={() => setEditing(false)} />
        ) : (
          <div class="row dim" role="group" aria-label={strings.goal.label}>
            <Icon of={Target} />
            <span class="grow clip" title={goal.slice(0, 1000)}>
              {goal.slice(0, 300)}
            </span>
            <IconButton icon={Pencil} label={strings.goal.edit} onClick={() => setEditing(true)} />
          </div>
        )}
      </div>
    </div>
  );
}
