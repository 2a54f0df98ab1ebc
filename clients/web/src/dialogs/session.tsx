import type { Daemon } from "../daemon";
import { strings } from "../strings";
import { ask } from "./ask";

const words = strings.sessions;

interface Named {
  sessionId: string;
  title?: string | null;
}

export function renameSession(daemon: Daemon, { sessionId, title }: Named) {
  return ask({
    title: words.renameTitle,
    body: <input class="field" type="text" name="title" aria-label={words.title} defaultValue={title ?? ""} required />,
    yes: words.rename,
    act: (fields) => daemon.call("session/set_title", { sessionId, title: (fields.get("title") as string).trim() }),
  });
}

export function deleteSession(daemon: Daemon, { sessionId, title }: Named) {
  return ask({
    title: words.deleteTitle,
    body: <p>{words.deleteWarning(title ?? "")}</p>,
    yes: words.delete,
    dangerous: true,
    act: () => daemon.call("session/delete", { sessionId }),
  });
}
