// A session with no message yet, and the first run.
import { Cpu, KeyRound } from "lucide";

import { baseName } from "../format";
import type { ModelInfo } from "../protocol";
import { strings } from "../strings";
import { Icon } from "../ui/icon";
import { useAnswer } from "../ui/use-answer";
import { SessionSummary } from "./session-list";
import type { Props } from "./view";

const words = strings.welcome;

function FirstRun({ chat, session, found }: Props & { found: ModelInfo[] }) {
  return (
    <div class="first-run">
      <p class="dim">{words.needsModel}</p>
      {found.slice(0, 4).map(({ name }) => (
        <button type="button" class="button" onClick={() => void session.setOption("model", name)}>
          {words.use(name)}
        </button>
      ))}
      <button type="button" class="button primary" onClick={() => (chat.sheet.value = { name: "keys" })}>
        <Icon of={KeyRound} />
        {strings.models.pasteKey}
      </button>
      <button type="button" class="button" onClick={() => (chat.sheet.value = { name: "provider", provider: "local" })}>
        <Icon of={Cpu} />
        {strings.models.runLocal}
      </button>
    </div>
  );
}

export function Welcome({ chat, session }: Props) {
  const cwd = session.cwd.value;
  const hasNone = session.options.value.length > 0 && !session.option("model");
  const list = useAnswer(() => (hasNone ? chat.daemon.call("_tenon/models/list", {}) : undefined), [hasNone]);
  const needsModel = hasNone && (list.value?.must_choose ?? list.error !== undefined);
  const recent = chat.list.sessions.value.filter((info) => info.cwd === cwd && info.sessionId !== session.id.value);
  return (
    <div class="welcome">
      <h2>{needsModel ? words.first : words.title(baseName(cwd))}</h2>
      {needsModel ? (
        <FirstRun chat={chat} session={session} found={list.value?.models ?? []} />
      ) : (
        <p class="hints small dim">
          {words.hints.map(([key, meaning]) => (
            <span>
              <kbd>{key}</kbd> {meaning}
            </span>
          ))}
        </p>
      )}
      {recent.length > 0 && (
        <div class="recent" role="group" aria-label={words.recent}>
          <h3 class="small dim">{words.recent}</h3>
          {recent.slice(0, 3).map((info) => (
            <SessionSummary
              chat={chat}
              info={info}
              open={() => chat.take({ type: "open", sessionId: info.sessionId })}
            />
          ))}
        </div>
      )}
    </div>
  );
}
