// Runs in each page's own world, before its scripts. It notes short timers, so that a step can wait for a debounced
// search or a transition where there is one, and need not sleep where there is none.
(() => {
  const key = Symbol.for("tenon.settle");
  if (window[key] || matchMedia("(scripting: none)").matches) return;
  const longestTimer = 600;
  const deepestChain = 3; // A timer that keeps setting the next is a clock, and never ends.
  const { setTimeout, MessageChannel, MutationObserver } = window;
  const now = performance.now.bind(performance);
  const pending = new Map();
  let depth = 0;

  function watch(start, cancel) {
    const keyOf = (id) => `${start} ${id}`;
    window[start] = new Proxy(window[start], {
      apply(original, self, [callback, ...rest]) {
        if (typeof callback !== "function" || rest[0] > longestTimer) return original.call(self, callback, ...rest);
        const level = depth + 1;
        const id = original.call(
          self,
          function (...values) {
            pending.delete(keyOf(id));
            depth = level;
            try {
              return callback.apply(this, values);
            } finally {
              queueMicrotask(() => (depth = 0)); // After whatever awaited it.
            }
          },
          ...rest,
        );
        if (level <= deepestChain) pending.set(keyOf(id), now());
        return id;
      },
    });
    window[cancel] = new Proxy(window[cancel], {
      apply(original, self, values) {
        pending.delete(keyOf(values[0]));
        return original.apply(self, values);
      },
    });
  }
  watch("setTimeout", "clearTimeout");
  watch("requestAnimationFrame", "cancelAnimationFrame");

  const nextTask = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(0);
    });

  // Resolves when nothing that began in the last `age` milliseconds is left to happen, or after a second.
  async function settle(age) {
    const since = now() - age - 10;
    const isShort = (animation) =>
      animation.playState === "running" && animation.effect?.getComputedTiming().endTime <= longestTimer;
    const isBusy = () => [...pending.values()].some((set) => set >= since) || document.getAnimations().some(isShort);
    let quiet = 0;
    const observer = new MutationObserver(() => (quiet = 0));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const deadline = now() + 1000; quiet++ < 3 && now() < deadline; await nextTask()) {
      if (!isBusy()) continue;
      quiet = 0;
      await new Promise((resolve) => setTimeout(resolve, 4));
    }
    observer.disconnect();
  }
  Object.defineProperty(window, key, { value: settle });
})();
