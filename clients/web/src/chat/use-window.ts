// Only a window of a long conversation is in the page. It follows the end until the user scrolls away.
import { useLayoutEffect, useMemo, useReducer, useRef } from "preact/hooks";

import type { Item } from "./state/items";

const [step, largest] = [20, 100];

export function useWindow(items: readonly Item[], target: { id?: string }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const view = useMemo(
    () => ({
      follows: true,
      first: undefined as string | undefined,
      top: 0,
      target: undefined as object | undefined,
      /** A row that must not move while others come or go. */
      anchor: undefined as { row: Element; top: number } | undefined,
    }),
    [],
  );
  const indexOf = (id?: string) => (id ? items.findLastIndex((item) => item.id === id) : -1);
  const startAt = (index: number) => (view.first = items[Math.max(index, 0)]?.id);

  const isNewTarget = view.target !== target && items.length > 0;
  if (isNewTarget) {
    view.target = target;
    view.follows = !target.id;
    if (target.id) startAt(indexOf(target.id) - step / 2);
  }
  if (indexOf(view.first) < 0 || (view.follows && items.length - indexOf(view.first) > largest)) {
    view.follows = true;
    startAt(items.length - (view.first ? 2 * step : step));
  }
  const start = Math.max(indexOf(view.first), 0);
  const hasLater = start + largest < items.length;

  const stick = () => {
    const element = scroller.current;
    if (!element || !view.follows) return;
    element.scrollTop = element.scrollHeight;
    view.top = element.scrollTop;
  };
  useLayoutEffect(() => {
    const resizing = new ResizeObserver(stick);
    for (const element of [scroller.current, scroller.current?.firstElementChild])
      if (element) resizing.observe(element);
    return () => resizing.disconnect();
  }, []);
  useLayoutEffect(() => {
    const [element, { anchor }] = [scroller.current, view];
    view.anchor = undefined;
    if (element && anchor?.row.isConnected) element.scrollTop += anchor.row.getBoundingClientRect().top - anchor.top;
    if (isNewTarget) element?.querySelector(".sought")?.scrollIntoView({ block: "center" });
    if (isNewTarget || anchor) stick();
  });

  const setFollows = (follows: boolean) => {
    if (view.follows === follows) return;
    view.follows = follows;
    redraw();
  };
  return {
    scroller,
    start,
    end: start + largest,
    hasLater,
    follows: view.follows,
    shift: (direction: 1 | -1) => {
      const edge = scroller.current?.getBoundingClientRect().top ?? 0;
      const rows = [...(scroller.current?.querySelectorAll(".item") ?? [])];
      const row = rows.find((each) => each.getBoundingClientRect().bottom > edge);
      view.anchor = row && { row, top: row.getBoundingClientRect().top };
      startAt(start + direction * step);
      redraw();
    },
    onScroll: ({ currentTarget: element }: { currentTarget: HTMLElement }) => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 8;
      if (isAtEnd || element.scrollTop < view.top) setFollows(isAtEnd && !hasLater);
      view.top = element.scrollTop;
    },
    /** For what the user unfolds: it must stay where it is. */
    hold: () => {
      view.follows = false;
      requestAnimationFrame(() => {
        const element = scroller.current;
        view.follows = !hasLater && !!element && element.scrollHeight - element.scrollTop - element.clientHeight < 8;
        redraw();
      });
    },
  };
}
