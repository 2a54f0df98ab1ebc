// A line that says what an action did, or why it failed.
import "../../styles/dialog.css";

import { signal } from "@preact/signals";
import { X } from "lucide";
import { useEffect } from "preact/hooks";

import { messageOf } from "../../rpc";
import { IconButton } from "../../ui/icon";
import { words } from "../strings";

interface Toast {
  text: string;
  failed?: boolean;
  action?: { label: string; run: () => Promise<unknown> };
}

const shown = signal<Toast>();
const dismiss = () => (shown.value = undefined);
const lifetime = 8000;

export function tell(text: string, action?: Toast["action"]): void {
  shown.value = { text, action };
}

/** A failure is shown until it is dismissed or something else is tried. */
export async function attempt(work: () => Promise<unknown>): Promise<void> {
  dismiss();
  try {
    await work();
  } catch (error) {
    shown.value = { text: messageOf(error), failed: true };
  }
}

export function Toasts() {
  const toast = shown.value;
  const action = toast?.action;
  useEffect(() => {
    if (!toast || toast.failed) return;
    const timer = setInterval(
      () => document.querySelector(".app-toast:is(:hover, :focus-within)") ?? dismiss(),
      lifetime,
    );
    return () => clearInterval(timer);
  }, [toast]);
  return (
    <div class="app-toasts" aria-live="polite">
      {toast && (
        <div class="floating app-toast row" role={toast.failed ? "alert" : undefined}>
          <span class={toast.failed ? "grow bad" : "grow"}>{toast.text}</span>
          {action && (
            <button class="button" onClick={() => void attempt(action.run)}>
              {action.label}
            </button>
          )}
          <IconButton icon={X} label={words.dismiss} onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
