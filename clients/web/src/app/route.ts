// Where the app is, as in #/files?path=src/main.c&line=3.
import { signal } from "@preact/signals";

export const pageNames = ["chat", "sessions", "files", "changes", "usage", "memory", "settings"] as const;
export type PageName = (typeof pageNames)[number];
type Query = Record<string, string | number | undefined>;

export interface Route {
  page: PageName;
  query: Partial<Record<string, string>>;
}

function current(): Route {
  const [, name, query] = /^#\/(\w+)\??(.*)/.exec(location.hash) ?? [];
  const page = pageNames.find((each) => each === name) ?? "chat";
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(current());
addEventListener("hashchange", () => (route.value = current()));

export function linkTo(page: PageName, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const text = String(new URLSearchParams(given)).replaceAll("%2F", "/");
  return `#/${page}${text && "?"}${text}`;
}

export function go(page: PageName, query?: Query): void {
  location.hash = linkTo(page, query);
}

/** Changes what this page shows, with no new step in the browser's history. */
export function amend(query: Query): void {
  history.replaceState(null, "", linkTo(route.peek().page, { ...route.peek().query, ...query }));
  route.value = current();
}
