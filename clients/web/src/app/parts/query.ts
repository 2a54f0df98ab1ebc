import { useEffect, useMemo, useState } from "preact/hooks";

import type { Events } from "../../acp";
import { Code, failedWith, messageOf } from "../../rpc";
import { daemon } from "../connection";

// Events that come within this many milliseconds share one request.
const burst = 250;

export interface Query<Data> {
  /** The last answer, which stays until the next is there. */
  data?: Data;
  error?: string;
  /** The answer is for the present inputs. */
  isCurrent: boolean;
  reload: () => Promise<void>;
}

/** Asks again when the inputs change, on these events, on reconnecting and on coming back to the window. */
export function useQuery<Data>(
  load: () => Promise<Data>,
  inputs: unknown[],
  events: (keyof Events)[] = [],
): Query<Data> {
  const [answer, setAnswer] = useState<{ data?: Data; error?: string; to?: object }>({});
  const asking = useMemo(() => ({ load, latest: 0 }), inputs);
  const [now] = useState({ asking });
  now.asking = asking;

  async function reload() {
    const { asking: to } = now;
    const number = ++to.latest;
    const outcome = await to.load().then(
      (data) => ({ data }),
      (error) => (failedWith(error, Code.lost) ? undefined : { error: messageOf(error) }),
    );
    if (outcome && to === now.asking && number === to.latest) setAnswer({ ...outcome, to });
  }

  const isUp = daemon.isUp;
  useEffect(() => {
    if (!isUp) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const soon = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        void reload();
      }, burst);
    };
    void reload();
    const stops = events.map((event) => daemon.on(event, soon));
    addEventListener("focus", soon);
    return () => {
      clearTimeout(timer);
      removeEventListener("focus", soon);
      for (const stop of stops) stop();
    };
  }, [asking, isUp]);

  return { data: answer.data, error: answer.error, isCurrent: answer.to === asking, reload };
}
