// A connection to the daemon through `tenon acp`, which starts the daemon and gives it this window's environment.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

import type { Link, Wire } from "../../web/src/host";
import { isStopped } from "./stopped";

const firstDelay = 250;
const longestDelay = 10_000;
const delayWhileStopped = 1000;

/** Connects again whenever the connection ends, ever more slowly while it does not last. */
export class Relay implements Wire {
  private onFrame: (frame: string) => void = () => {};
  private onLink: (link: Link) => void = () => {};
  private child?: ChildProcessWithoutNullStreams;
  private timer?: NodeJS.Timeout;
  private delay = firstDelay;

  /** `program` is asked before each try, and gives nothing while tenon cannot or may not be started. */
  constructor(private readonly program: () => string | undefined) {}

  connect(onFrame: (frame: string) => void, onLink: (link: Link) => void): void {
    this.onFrame = onFrame;
    this.onLink = onLink;
    this.restart();
  }

  send(frame: string): void {
    this.child?.stdin.write(frame + "\n");
  }

  restart(): void {
    this.dispose();
    this.delay = firstDelay;
    this.timer = setTimeout(() => this.start());
    this.onLink({ state: "connecting" });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.child?.stdin.end(); // What was written still arrives, and the daemon only detaches.
    this.child = undefined;
  }

  private start(): void {
    const program = this.program();
    if (!program) return this.retry("tenon is not running");
    if (isStopped()) {
      this.delay = delayWhileStopped;
      return this.retry("The daemon was stopped. Click here to start it again.");
    }
    const child = (this.child = spawn(program, ["acp"], { cwd: "/" }));
    const started = Date.now();
    let partial = "";
    let complaint = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const frames = text.split("\n");
      frames[0] = partial + frames[0];
      partial = frames.pop() ?? "";
      for (const frame of frames) if (this.child === child) this.onFrame(frame);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint = (complaint + text).slice(-1000)));
    child.stdin.on("error", () => {}); // "close" follows.
    child.on("error", (error) => (complaint = error.message));
    child.on("spawn", () => this.child === child && this.onLink({ state: "up" }));
    child.on("close", () => {
      if (this.child !== child) return;
      this.child = undefined;
      if (Date.now() - started > longestDelay) this.delay = firstDelay;
      this.retry(complaint.trim() || `${program} ended`);
    });
  }

  private retry(reason: string): void {
    this.timer = setTimeout(() => this.start(), this.delay);
    this.delay = Math.min(this.delay * 2, longestDelay);
    this.onLink({ state: "down", reason });
  }
}
