import { useState } from "preact/hooks";

import { messageOf } from "../rpc";

/** Why the last attempt failed, and a function that makes one and tells whether it worked. */
export function useAttempt() {
  const [problem, setProblem] = useState("");
  const attempt = async (work: Promise<unknown>) => {
    const failure = await work.then(() => "", messageOf);
    setProblem(failure);
    return !failure;
  };
  return [problem, attempt] as const;
}
