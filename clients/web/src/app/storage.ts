// What the browser keeps. Its storage may be full or turned off, and the app works without.
import { effect, signal } from "@preact/signals";

type Shelf = "localStorage" | "sessionStorage";

export function recall(shelf: Shelf, key: string): unknown {
  try {
    return JSON.parse(window[shelf].getItem(`tenon.${key}`) ?? "");
  } catch {
    return undefined;
  }
}

export function store(shelf: Shelf, key: string, value: unknown): void {
  try {
    window[shelf].setItem(`tenon.${key}`, JSON.stringify(value));
  } catch (error) {
    console.warn(error);
  }
}

function preference<const Value>(key: string, choices: [Value, ...Value[]]) {
  const stored = () => choices.find((choice) => choice === recall("localStorage", key)) ?? choices[0];
  const chosen = signal(stored());
  effect(() => {
    if (chosen.value !== stored()) store("localStorage", key, chosen.value);
  });
  addEventListener("storage", (event) => event.key === `tenon.${key}` && (chosen.value = stored()));
  return chosen;
}

export const theme = preference("theme", ["system", "light", "dark"]);
export const wantsNotifications = preference("notifications", [true, false]);
export const wrapsLines = preference("wrap", [false, true]);
