// What holds for a session now, beside its conversation.
import { signal } from "@preact/signals";

import { type Option, type SlashCommand, type Todo, type TurnEnd, type Update, ours } from "../../acp";
import type { Activity } from "../../host";
import type { BranchInfo, ChangedFile, JobInfo, QueuedMessage, Usage } from "../../protocol";

export interface LastTurn {
  seconds: number;
  usage: Usage;
  /** Output tokens a second, over the time spent waiting for the model. */
  speed: number;
}

export class Standing {
  readonly title = signal("");
  readonly activity = signal<Activity>("idle");
  readonly options = signal<Option[]>([]);
  readonly commands = signal<SlashCommand[]>([]);
  readonly todos = signal<Todo[]>([]);
  readonly goal = signal("");
  readonly queue = signal<QueuedMessage[]>([]);
  readonly pins = signal<string[]>([]);
  readonly jobs = signal<JobInfo[]>([]);
  readonly changes = signal<ChangedFile[]>([]);
  readonly branches = signal<BranchInfo[]>([]);
  readonly starred = signal<ReadonlySet<string>>(new Set());
  readonly omitted = signal<ReadonlySet<string>>(new Set());
  readonly use = signal<{ used: number; size: number; cost?: number; total?: Usage } | undefined>(undefined);
  /** Only of a turn that was seen from its start. */
  readonly lastTurn = signal<LastTurn | undefined>(undefined);
  busySince = 0;
  private clock?: { heard: number; waited: number };

  get isBusy(): boolean {
    return this.activity.value !== "idle";
  }

  option(id: string): Option | undefined {
    return this.options.value.find((option) => option.configId === id);
  }

  take(update: Update, isLive: boolean): void {
    this.time(update, isLive);
    switch (update.sessionUpdate) {
      case "session_info_update":
        this.title.value = update.title ?? this.title.value;
        break;
      case "config_option_update":
        this.options.value = update.configOptions as Option[];
        break;
      case "available_commands_update":
        this.commands.value = update.availableCommands as SlashCommand[];
        break;
      case "plan_update":
        this.todos.value = (update.plan as { entries?: Todo[] }).entries ?? [];
        break;
      case "usage_update": {
        const { used, size, cost } = update;
        this.use.value = used && size ? { used, size, cost: cost?.amount, total: ours<Usage>(update) } : undefined;
        break;
      }
      case "state_update":
        this.enter(update.state as Activity, ours<TurnEnd>(update), isLive);
    }
  }

  private enter(activity: Activity, end: TurnEnd | undefined, isLive: boolean): void {
    const now = Date.now();
    if (!this.isBusy) {
      this.busySince = now;
      this.clock = isLive && activity !== "idle" ? { heard: now, waited: 0 } : undefined;
    } else if (end?.usage?.output && this.clock?.waited) {
      const speed = (1000 * end.usage.output) / this.clock.waited;
      this.lastTurn.value = { seconds: (now - this.busySince) / 1000, usage: end.usage, speed };
    }
    this.activity.value = activity;
  }

  // The time before a piece of a reply, or before a new call, was the model's.
  private time(update: Update, isLive: boolean): void {
    if (!isLive) this.clock = undefined;
    if (!this.clock || update.sessionUpdate === "usage_update") return;
    const now = Date.now();
    const isNewCall = update.sessionUpdate === "tool_call_update" && update.title;
    if (isNewCall || /^agent_.*_chunk$/.test(update.sessionUpdate)) this.clock.waited += now - this.clock.heard;
    this.clock.heard = now;
  }
}
