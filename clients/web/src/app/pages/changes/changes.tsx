import "./changes.css";

import { FileDiff } from "lucide";
import { useEffect } from "preact/hooks";

import { baseName } from "../../../format";
import { daemon } from "../../connection";
import { Blank, Page, type PageProps, Problem } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { amend, go } from "../../route";
import { words } from "../strings";
import { Review } from "./review";

const say = words.changes;
const mostOffered = 50;

/** The session in front if it has changed files, or else the one that last did in this folder. */
async function likelySession(cwd: string, sessionId?: string): Promise<string | undefined> {
  if (sessionId && (await daemon.call("_tenon/changes/list", { sessionId })).turns.length > 0) return sessionId;
  for (const undone of [false, true]) {
    const [newest] = (await daemon.call("_tenon/changes/find", { cwd, undone })).sessions;
    if (newest) return newest.sessionId;
  }
}

export function Changes({ chat, cwd, query }: PageProps) {
  const inFront = chat.status.value.sessionId;
  const likely = useQuery(
    async () => query.session ?? likelySession(cwd, inFront),
    [query.session, inFront],
    ["_tenon/changes/updated"],
  );
  const sessionId = query.session ?? (likely.isCurrent ? likely.data : undefined);
  // Once a session is shown, no other takes its place by itself.
  useEffect(() => void (sessionId && amend({ session: sessionId })), [sessionId, query.session]);

  const offered = chat.list.sessions.value.filter(
    (session, n) => session.title && (n < mostOffered || session.sessionId === sessionId),
  );
  const picker = (
    <select
      class="field review-session"
      aria-label={say.session}
      value={sessionId ?? ""}
      onChange={({ currentTarget }) => go("changes", { session: currentTarget.value })}
    >
      <option value="" hidden>
        {say.choose}
      </option>
      {[...new Set(offered.map((session) => session.cwd))].map((folder) => (
        <optgroup key={folder} label={baseName(folder)}>
          {offered.map(
            (session) => session.cwd === folder && <option value={session.sessionId}>{session.title}</option>,
          )}
        </optgroup>
      ))}
    </select>
  );

  return (
    <Page wide title={words.pages.changes} hint={say.hint} actions={offered.length > 0 && picker}>
      <Problem of={likely.error} />
      {sessionId ? (
        <Review key={sessionId} sessionId={sessionId} query={query} />
      ) : (
        likely.isCurrent && <Blank icon={FileDiff} title={say.none} hint={say.noneHint} />
      )}
    </Page>
  );
}
