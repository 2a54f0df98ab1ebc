// The extension's own connection. The chat view has another, so that either can come and go without the other.
import { untracked } from "@preact/signals";

import { Daemon } from "../../web/src/daemon";
import { watch } from "./lifetime";

export class Connection extends Daemon {
  /** Whenever the daemon knows nothing of this editor: on each new connection, and after an upgrade. */
  onFresh(run: () => void): void {
    watch(() => this.isUp && untracked(run));
    this.on("_tenon/daemon/upgraded", run);
  }

  /** Waits while a connection is being made. */
  async settled(): Promise<void> {
    let stop = () => {};
    await new Promise<void>((resolve) => {
      stop = this.link.subscribe(({ state }) => state !== "connecting" && resolve());
    });
    stop();
  }
}
