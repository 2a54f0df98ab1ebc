import "./sessions.css";

import { Plus } from "lucide";

import { Icon } from "../../../ui/icon";
import { Page, type PageProps, SearchBox, Switch, oneOf } from "../../parts/page";
import { amend, go } from "../../route";
import { words } from "../strings";
import { Hits, Stars } from "./found";
import { SessionTable } from "./table";

const say = words.sessions;

export function Sessions({ chat, cwd, query }: PageProps) {
  const show = oneOf(say.filters, query.show);
  const text = query.q?.trim() ?? "";
  const start = () => {
    chat.take({ type: "new" });
    go("chat");
  };
  return (
    <Page
      title={words.pages.sessions}
      hint={say.hint}
      actions={
        <button class="button primary" onClick={start}>
          <Icon of={Plus} />
          {say.start}
        </button>
      }
    >
      <div class="row wrap">
        <SearchBox label={say.search} value={query.q ?? ""} onInput={(q) => amend({ q })} />
        <Switch label={words.show} choices={say.filters} value={show} onChange={(show) => amend({ show })} />
      </div>
      {show === "starred" ? (
        <Stars filter={text} />
      ) : text ? (
        <Hits text={text} cwd={show === "here" ? cwd : undefined} />
      ) : (
        <SessionTable chat={chat} cwd={show === "here" ? cwd : undefined} />
      )}
    </Page>
  );
}
