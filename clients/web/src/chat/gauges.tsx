// The session's options, and its context, cost, speed, jobs and branches at a glance.
import { Bot, Brain, GitBranch, Shield, SquareTerminal } from "lucide";
import { useEffect } from "preact/hooks";

import { dollars } from "../format";
import { strings } from "../strings";
import { Icon } from "../ui/icon";
import { openOption } from "./state/actions";
import type { Props } from "./view";

const words = strings.gauges;
const icons = new Map([
  ["mode", Shield],
  ["effort", Brain],
  ["agent", Bot],
]);

export function Options({ chat, session }: Props) {
  const options = session.options.value;
  const noModel = { configId: "model", name: strings.commands.model, currentValue: words.noModel };
  return (
    <div class="row grow options small">
      {(options.length === 0 || session.option("model") ? options : [...options, noModel]).map((option) => {
        const { configId, name, currentValue } = option;
        const [icon, label] = [icons.get(configId), `${name}: ${currentValue}`];
        return (
          <button
            key={configId}
            type="button"
            class={`quiet row option-${configId} ${currentValue === "bypass" ? "warning" : ""}`}
            title={label}
            aria-label={label}
            aria-haspopup="dialog"
            onClick={(event) => openOption(chat, configId, event.currentTarget)}
          >
            {icon && <Icon of={icon} />}
            {currentValue !== "default" && <span class="clip">{currentValue.replace(/^[^/]*\//, "")}</span>}
          </button>
        );
      })}
    </div>
  );
}

export function Gauges({ chat, session }: Props) {
  const [use, turn, jobs] = [session.use.value, session.lastTurn.value, session.jobs.value];
  const branches = session.branches.value.filter((branch) => !branch.deleted);
  const percent = use ? Math.min(Math.round((100 * use.used) / use.size), 100) : 0;
  const opens = (name: "context" | "jobs" | "branches") => ({
    type: "button" as const,
    class: "quiet row",
    onClick: (event: { currentTarget: Element }) => (chat.sheet.value = { name, anchor: event.currentTarget }),
  });
  // No event tells of a job's end.
  useEffect(() => {
    const timer = jobs.length > 0 ? setInterval(session.loadJobs, 2000) : undefined;
    return () => clearInterval(timer);
  }, [jobs.length]);

  return (
    <div class="gauges row small">
      {branches.length > 1 && (
        <button {...opens("branches")}>
          <Icon of={GitBranch} />
          <span class="clip">{words.branches(branches.length)}</span>
        </button>
      )}
      {jobs.length > 0 && (
        <button {...opens("jobs")}>
          <Icon of={SquareTerminal} />
          <span class="clip">{words.jobs(jobs.length)}</span>
        </button>
      )}
      <span class="grow" />
      {use && (
        <button {...opens("context")} title={words.title}>
          <span class={percent >= 80 ? "ring warning" : "ring"} style={{ "--full": `${percent}%` }} />
          <span class="clip">
            <span class="spoken">{words.title}: </span>
            {percent}%{use.cost ? ` · ${dollars(use.cost)}` : ""}
            {turn && <span class="speed"> · {words.speed(turn.speed)}</span>}
          </span>
        </button>
      )}
    </div>
  );
}
