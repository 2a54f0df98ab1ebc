import type { Host } from "../host";
import { attempt } from "./parts/toast";
import { go } from "./route";
import { recall, store } from "./storage";
import { words } from "./strings";

export const copy = (text: string) =>
  attempt(() => navigator.clipboard.writeText(text).catch(() => Promise.reject(new Error(words.noClipboard))));

export function browserHost(cwd: string): Host {
  const key = `chat.${cwd}`;
  return {
    cwd,
    // A reload finds this window's own tabs, and a new window those that were last used.
    kept: recall("sessionStorage", key) ?? recall("localStorage", key),
    keep(state) {
      store("sessionStorage", key, state);
      store("localStorage", key, state);
    },
    report() {},
    copy: (text) => void copy(text),
    openPath: (path, line) => go("files", { path, line }),
    openLink: (url) => void open(url, "_blank", "noopener,noreferrer"),
    review: (session) => go("changes", { session }),
  };
}
