import "./settings.css";

import { notifies, permission, setNotifying } from "../../attention";
import { daemon } from "../../connection";
import { Page, type PageProps, Problem, Section, Switch, oneOf } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { amend } from "../../route";
import { theme } from "../../storage";
import { words } from "../strings";
import { Keys } from "./keys";
import { Mode } from "./mode";
import { Models } from "./models";
import { Rules } from "./rules";
import { Trust } from "./trust";

const say = words.settings;

function General({ cwd }: { cwd: string }) {
  const { data, error } = useQuery(() => daemon.call("_tenon/doctor", { cwd }), []);
  return (
    <>
      <Section title={say.browser}>
        <div class="page-box page-list">
          <div>
            <span class="grow">{say.theme}</span>
            <Switch label={say.theme} choices={say.themes} value={theme.value} onChange={(to) => (theme.value = to)} />
          </div>
          <label>
            <span class="grow">
              {say.notifications}
              <div class="dim small">{permission.value === "denied" ? say.blocked : say.notificationsHint}</div>
            </span>
            <input
              type="checkbox"
              checked={notifies.value}
              disabled={permission.value === "denied"}
              onChange={({ currentTarget }) => void setNotifying(currentTarget.checked)}
            />
          </label>
        </div>
      </Section>
      <Section title={say.health}>
        <Problem of={error} />
        <ul class="page-box page-list">
          {data?.checks.map(({ name, ok, detail }) => (
            <li>
              <div class="grow">
                {name}
                <div class="dim small">{detail}</div>
              </div>
              <span class={ok ? "page-tag good" : "page-tag warning"}>{ok ? say.fine : say.amiss}</span>
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}

function Providers({ cwd }: { cwd: string }) {
  const keys = useQuery(() => daemon.call("_tenon/auth/list", {}), []);
  const models = useQuery(() => daemon.call("_tenon/models/list", { all: true }), []);
  return (
    <>
      <Keys keys={keys} models={models} />
      <Models cwd={cwd} models={models} />
    </>
  );
}

function Permissions({ cwd }: { cwd: string }) {
  const trust = useQuery(() => daemon.call("_tenon/trust", { cwd }), []);
  return (
    <>
      <Trust cwd={cwd} trust={trust} />
      <Mode cwd={cwd} trust={trust.data?.state} />
      <Rules cwd={cwd} trust={trust.data?.state} />
    </>
  );
}

export function Settings({ cwd, query }: PageProps) {
  const show = oneOf(say.tabs, query.show);
  const Shown = { providers: Providers, permissions: Permissions, general: General }[show];
  return (
    <Page
      title={words.pages.settings}
      hint={say.hint}
      actions={<Switch label={words.show} choices={say.tabs} value={show} onChange={(show) => amend({ show })} />}
    >
      <Shown cwd={cwd} />
    </Page>
  );
}
