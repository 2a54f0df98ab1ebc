// A typed JSON-RPC peer. It uses no DOM, so that an extension host can run it too.
import type { Events, Methods, Requests } from "./acp";

export const Code = { noMethod: -32601, internal: -32603, notFound: -32002, cancelled: -32800, lost: -1 } as const;

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const failedWith = (error: unknown, code: number) => error instanceof RpcError && error.code === code;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

type Id = number | string;
interface Message {
  id?: Id | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

export class Rpc {
  private lastId = 0;
  private readonly waiting = new Map<Id, { resolve(result: unknown): void; reject(error: RpcError): void }>();
  private readonly asked = new Map<Id, AbortController>();
  private readonly listeners = new Map<string, Set<(params: never) => void>>();
  private readonly handlers = new Map<string, (params: never, withdrawn: AbortSignal) => Promise<unknown>>();

  constructor(private readonly send: (frame: string) => void) {}

  call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.waiting.set(id, { resolve, reject });
      this.write({ id, method, params });
    });
  }

  notify<M extends keyof Methods>(method: M, params: Methods[M]["params"]): void {
    this.write({ method, params });
  }

  /** Returns the function that stops listening. */
  on<E extends keyof Events>(event: E, listener: (params: Events[E]) => void): () => void {
    const listeners = this.listeners.get(event) ?? new Set();
    this.listeners.set(event, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** The signal fires when the daemon withdraws its request or the connection ends. No answer is sent after that. */
  handle<R extends keyof Requests>(
    method: R,
    handler: (params: Requests[R]["params"], withdrawn: AbortSignal) => Promise<Requests[R]["result"]>,
  ): void {
    this.handlers.set(method, handler);
  }

  receive(frame: string): void {
    const { id, method, params, result, error } = JSON.parse(frame) as Message;
    if (method === "$/cancel_request") {
      this.withdraw((params as { requestId: Id }).requestId);
    } else if (id === undefined || id === null) {
      for (const listener of this.listeners.get(method ?? "") ?? []) listener(params as never);
    } else if (method) {
      void this.answer(id, method, params);
    } else {
      const caller = this.waiting.get(id);
      this.waiting.delete(id);
      if (error) caller?.reject(new RpcError(error.code, error.message));
      else caller?.resolve(result);
    }
  }

  /** The connection has ended: open calls fail with `Code.lost`, and the daemon's requests are withdrawn. */
  drop(reason: string): void {
    for (const id of [...this.asked.keys()]) this.withdraw(id);
    for (const caller of this.waiting.values()) caller.reject(new RpcError(Code.lost, reason));
    this.waiting.clear();
  }

  private withdraw(id: Id): void {
    this.asked.get(id)?.abort();
    this.asked.delete(id);
  }

  private async answer(id: Id, method: string, params: unknown): Promise<void> {
    const handler = this.handlers.get(method);
    if (!handler) return this.write({ id, error: { code: Code.noMethod, message: `no method ${method}` } });
    const asking = new AbortController();
    this.asked.set(id, asking);
    const reply = await handler(params as never, asking.signal).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: { code: Code.internal, message: messageOf(error) } }),
    );
    if (asking.signal.aborted) return;
    this.asked.delete(id);
    this.write({ id, ...reply });
  }

  private write(message: Message): void {
    this.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }
}
