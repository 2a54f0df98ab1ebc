// A page's one connection to the daemon, which the chat and whatever is beside it share.
import { signal } from "@preact/signals";

import type { Methods } from "./acp";
import type { Link, Wire } from "./host";
import { Code, Rpc, RpcError, failedWith, messageOf } from "./rpc";
import { strings } from "./strings";

export class Daemon extends Rpc {
  /** It is `up` once the connection is initialised. Read it in an effect to load again after each reconnection. */
  readonly link = signal<Link>({ state: "connecting" });

  constructor(wire: Wire) {
    super((frame) => wire.send(frame));
    wire.connect(
      (frame) => this.receive(frame),
      (link) => {
        this.link.value = link.state === "up" ? { state: "connecting" } : link;
        this.drop(strings.link.lost);
        if (link.state === "up") void this.initialize();
      },
    );
  }

  get isUp(): boolean {
    return this.link.value.state === "up";
  }

  /** Fails at once while there is no connection. */
  override call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
    if (this.link.peek().state !== "up") return Promise.reject(new RpcError(Code.lost, strings.link.lost));
    return super.call(method, params);
  }

  override notify<M extends keyof Methods>(method: M, params: Methods[M]["params"]): void {
    if (this.link.peek().state === "up") super.notify(method, params);
  }

  private async initialize(): Promise<void> {
    try {
      await super.call("initialize", {
        protocolVersion: 2,
        info: { name: "tenon-web", version: "1" },
        capabilities: { elicitation: { form: {} } },
      });
      this.link.value = { state: "up" };
    } catch (error) {
      if (!failedWith(error, Code.lost)) this.link.value = { state: "down", reason: messageOf(error) };
    }
  }
}
