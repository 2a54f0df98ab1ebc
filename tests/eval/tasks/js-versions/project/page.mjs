import { newestFirst } from "./versions.mjs";

export function releasePage(versions) {
  const [latest, ...older] = newestFirst(versions);
  return latest ? `Latest: ${latest}\nOlder: ${older.join(", ")}` : "No releases yet.";
}
