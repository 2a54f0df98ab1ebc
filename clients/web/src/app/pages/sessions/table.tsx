// Every session with its live state, and what can be done to it.
import { CircleStop, Download, Layers, Pencil, Trash2 } from "lucide";

import type { SessionInfo } from "../../../acp";
import type { Chat } from "../../../chat";
import { StateMark } from "../../../chat/state-mark";
import { ask } from "../../../dialogs/ask";
import { deleteSession, renameSession } from "../../../dialogs/session";
import { ago, baseName } from "../../../format";
import type { ExportFormat } from "../../../protocol";
import { strings } from "../../../strings";
import { IconButton } from "../../../ui/icon";
import { Options } from "../../../ui/options";
import { stateOf } from "../../attention";
import { daemon } from "../../connection";
import { Blank, Section } from "../../parts/page";
import { attempt } from "../../parts/toast";
import { linkTo } from "../../route";
import { words } from "../strings";

const say = words.sessions;
const endings: Record<ExportFormat, string> = { markdown: "md", html: "html", json: "json" };

async function download({ sessionId, title = "" }: SessionInfo) {
  const body = <Options label={say.format} name="format" choices={say.formats} value="markdown" />;
  const format = (await ask({ title: say.exportTitle, body, yes: say.export }))?.get("format") as ExportFormat;
  if (!format) return;
  const { text = "" } = await daemon.call("_tenon/export", { sessionId, format });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = `${
    title
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 8)
      .join("-") ?? sessionId
  }.${endings[format]}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

const isAtWork = (session: SessionInfo) => ["running", "needs_you"].includes(stateOf(session));

function groupOf(session: SessionInfo): keyof typeof say.groups {
  if (isAtWork(session)) return stateOf(session) === "running" ? "running" : "waiting";
  const daysAgo = (new Date().setHours(0, 0, 0, 0) - Date.parse(session.updatedAt)) / 86_400_000;
  return daysAgo <= 0 ? "today" : daysAgo <= 6 ? "week" : "earlier";
}

function Row({ session }: { session: SessionInfo }) {
  const { sessionId, title = "", cwd } = session;
  const lastLine = session._meta?.tenon?.lastLine;
  const stop = () => daemon.call("_tenon/stop", { sessionId });
  const remove = () => void deleteSession(daemon, session);
  return (
    <li>
      <StateMark state={stateOf(session)} />
      <div class="grow">
        <div class="clip">
          <a class="page-cover" href={linkTo("chat", { session: sessionId })} title={cwd}>
            {title}
          </a>
        </div>
        <div class="clip dim small">
          {[baseName(cwd), ago(session.updatedAt), lastLine !== title && lastLine].filter(Boolean).join(" · ")}
        </div>
      </div>
      <div class="page-actions">
        <IconButton icon={Pencil} label={strings.sessions.rename} onClick={() => void renameSession(daemon, session)} />
        <IconButton icon={Download} label={say.export} onClick={() => void attempt(() => download(session))} />
        {isAtWork(session) ? (
          <IconButton icon={CircleStop} label={say.stop} onClick={() => void attempt(stop)} />
        ) : (
          <IconButton icon={Trash2} label={strings.sessions.delete} onClick={remove} />
        )}
      </div>
    </li>
  );
}

export function SessionTable({ chat, cwd }: { chat: Chat; cwd?: string }) {
  const cursor = chat.list.cursor.value;
  const isHere = (session: SessionInfo) => !cwd || `${session.cwd}/`.startsWith(`${cwd}/`);
  const shown = chat.list.sessions.value.filter((session) => session.title && isHere(session));
  if (shown.length === 0 && !cursor) return <Blank icon={Layers} title={say.none} hint={say.noneHint} />;
  return (
    <>
      {Object.entries(say.groups).map(([group, title]) => {
        const sessions = shown.filter((session) => groupOf(session) === group);
        return (
          sessions.length > 0 && (
            <Section key={group} title={title}>
              <ul class="page-box page-list">
                {sessions.map((session) => (
                  <Row key={session.sessionId} session={session} />
                ))}
              </ul>
            </Section>
          )
        );
      })}
      {cursor && (
        <button class="button page-more" onClick={() => void attempt(() => chat.list.load(cursor))}>
          {say.older}
        </button>
      )}
    </>
  );
}
