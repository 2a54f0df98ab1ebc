import { setTimeout } from "node:timers/promises";

// How long a test waits for anything. Only a failing test waits it out.
export const patience = Number(process.env.TENON_PATIENCE_MS ?? 60_000);

// For what sends no event. `check` is tried until it neither throws nor returns false, and its result is returned.
export async function eventually(check) {
  for (const deadline = Date.now() + patience; ; await setTimeout(25)) {
    try {
      const result = await check();
      if (result !== false) return result;
      throw new Error(`never true: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
