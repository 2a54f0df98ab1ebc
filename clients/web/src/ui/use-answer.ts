import { useEffect, useState } from "preact/hooks";

import { messageOf } from "../rpc";

/** The answer to the latest question. The one before stays until it comes. */
export function useAnswer<Value>(ask: () => Promise<Value> | undefined, inputs: unknown[]) {
  const [state, setState] = useState<{ value?: Value; error?: string }>({});
  useEffect(() => {
    let wanted = true;
    Promise.resolve(ask()).then(
      (value) => wanted && setState({ value }),
      (error: unknown) => wanted && setState({ error: messageOf(error) }),
    );
    return () => void (wanted = false);
  }, inputs);
  return state;
}
