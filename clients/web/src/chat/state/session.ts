// One tab: a session, and what is being written to it.
import { signal } from "@preact/signals";

import type { Methods, PermissionRequest, Requests, Update } from "../../acp";
import type { Daemon } from "../../daemon";
import { Code, RpcError, failedWith, messageOf } from "../../rpc";
import { strings } from "../../strings";
import { Draft } from "./draft";
import { textIn } from "./items";
import { Line } from "./line";
import { Outbox } from "./outbox";
import { Standing } from "./standing";

type Asked<Method extends keyof Requests> = { key: number; answer: (result: Requests[Method]["result"]) => void };
export type Approval = Asked<"session/request_permission"> & { type: "approval"; request: PermissionRequest };
export type Inquiry = Asked<"elicitation/create"> & {
  type: "inquiry";
  callId?: string;
  question: string;
  choices: string[];
};
export type Question = Approval | Inquiry;

let tabs = 0;

/** Runs the work once more if it was asked for meanwhile, however often. */
function coalesced(work: () => Promise<unknown>): () => void {
  let [running, again] = [false, false];
  const run = () => {
    again = running;
    if (running) return;
    running = true;
    void work().finally(() => {
      running = false;
      if (again) run();
    });
  };
  return run;
}

export class Session extends Standing {
  readonly key = ++tabs;
  readonly id = signal<string | undefined>(undefined);
  readonly cwd = signal("");
  readonly line: Line;
  readonly draft = new Draft();
  readonly outbox = new Outbox(this);
  readonly questions = signal<readonly Question[]>([]);
  /** Where the view is asked to scroll. */
  readonly target = signal<{ id?: string }>({});
  /** Why it cannot be shown. */
  readonly failure = signal("");
  private attaching?: Promise<string>;
  private isLive = false;

  constructor(
    readonly daemon: Daemon,
    cwd: string,
    id?: string,
  ) {
    super();
    this.cwd.value = cwd;
    this.id.value = id;
    this.line = new Line(daemon);
  }

  /** Gives the id once this connection follows the session. */
  attached(): Promise<string> {
    return this.attaching ?? this.attach(false);
  }

  attach(isOtherBranch: boolean): Promise<string> {
    const attaching = (this.attaching = this.open(isOtherBranch));
    attaching.catch((error: unknown) => {
      if (this.attaching === attaching) this.attaching = undefined;
      if (!failedWith(error, Code.lost)) this.failure.value = messageOf(error);
    });
    return attaching;
  }

  lose(): void {
    this.attaching = undefined;
    this.isLive = false;
  }

  /** A call about this session. A failure is shown in the conversation, and gives nothing. */
  async ask<M extends keyof Methods>(method: M, params: Omit<Methods[M]["params"], "sessionId">) {
    try {
      return await this.daemon.call(method, { ...params, sessionId: await this.attached() });
    } catch (error) {
      this.complain(error);
      return undefined;
    }
  }

  complain(error: unknown): void {
    this.line.note({ text: messageOf(error), tone: "bad" });
    this.target.value = {};
  }

  hear(update: Update, seq?: number): void {
    const wasBusy = this.isBusy;
    this.line.take(update, seq);
    this.take(update, this.isLive);
    if (update.sessionUpdate === "user_message" && seq) this.outbox.arrived(textIn(update.content), false);
    const endsCall = update.sessionUpdate === "tool_call_update" && update.content;
    if (this.isLive && (endsCall || (wasBusy && !this.isBusy))) this.loadJobs();
    if (wasBusy && !this.isBusy && this.branches.value.length > 1) this.loadBranches();
  }

  async setOption(configId: string, value: string): Promise<void> {
    const result = await this.ask("session/set_config_option", { configId, value });
    if (result) this.options.value = result.configOptions;
  }

  stop(): void {
    if (this.id.value) this.daemon.notify("session/cancel", { sessionId: this.id.value });
  }

  readonly loadChanges = this.loader(async (sessionId) => {
    this.changes.value = (await this.daemon.call("_tenon/changes/review", { sessionId })).files;
  });

  readonly loadJobs = this.loader(async (sessionId) => {
    const { jobs } = await this.daemon.call("_tenon/jobs/list", {});
    this.jobs.value = jobs.filter((job) => job.sessionId === sessionId && job.id > 0);
  });

  readonly loadBranches = this.loader(async (sessionId) => {
    this.branches.value = (await this.daemon.call("_tenon/branches/list", { sessionId })).branches;
  });

  private readonly loadMarks = this.loader(async (sessionId) => {
    this.pins.value = (await this.daemon.call("_tenon/pins/list", { sessionId })).paths;
    const { stars } = await this.daemon.call("_tenon/stars/list", { sessionId });
    this.starred.value = new Set(stars.map((star) => star.messageId));
  });

  private loader(load: (sessionId: string) => Promise<void>): () => void {
    return coalesced(async () => {
      try {
        if (this.id.value) await load(this.id.value);
      } catch (error) {
        if (!failedWith(error, Code.lost) && !failedWith(error, Code.notFound)) this.complain(error);
      }
    });
  }

  private async open(isOtherBranch: boolean): Promise<string> {
    if (!this.daemon.isUp) throw new RpcError(Code.lost, strings.link.lost);
    this.isLive = false;
    const id = (this.id.value && (await this.resume(this.id.value, isOtherBranch))) ?? (await this.create());
    this.isLive = true;
    this.failure.value = "";
    return id;
  }

  private async resume(id: string, isOtherBranch: boolean): Promise<string | undefined> {
    this.omitted.value = new Set();
    if (isOtherBranch) this.todos.value = [];
    try {
      this.options.value = (await this.line.sync(id, isOtherBranch)) ?? this.options.value;
    } catch (error) {
      // The daemon clears away a session that was left with no prompt.
      if (failedWith(error, Code.notFound) && !this.title.value) return undefined;
      throw error;
    }
    for (const load of [this.loadChanges, this.loadJobs, this.loadBranches, this.loadMarks]) load();
    return id;
  }

  private async create(): Promise<string> {
    const settings = Object.fromEntries(this.options.value.map((option) => [option.configId, option.currentValue]));
    const made = await this.daemon.call("session/new", { cwd: this.cwd.value, _meta: { tenon: settings } });
    this.id.value = made.sessionId;
    this.options.value = made.configOptions;
    this.line.begin();
    return made.sessionId;
  }
}
