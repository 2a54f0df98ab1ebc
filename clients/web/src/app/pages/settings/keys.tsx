// The providers that can be reached: by a key, or as a server that was found.
import { useSignal } from "@preact/signals";
import { KeyRound, RefreshCw, Server, Trash2 } from "lucide";

import { ask } from "../../../dialogs/ask";
import type { KeyInfo, ListKeysResult, ListModelsResult } from "../../../protocol";
import { Icon, IconButton } from "../../../ui/icon";
import { daemon } from "../../connection";
import { Form, Problem, Section, clear } from "../../parts/page";
import { type Query, useQuery } from "../../parts/query";
import { attempt, tell } from "../../parts/toast";
import { words } from "../strings";

const say = words.providers;
const isStored = ({ source }: KeyInfo) => source === "file" || source === "keyring";

export function Keys({ keys, models }: { keys: Query<ListKeysResult>; models: Query<ListModelsResult> }) {
  const reload = () => {
    void models.reload();
    return keys.reload();
  };
  const countOf = (provider: string) =>
    models.data && say.count(models.data.models.filter(({ name }) => name.startsWith(`${provider}/`)).length);
  const servers = Object.entries(models.data?.addresses ?? {}).filter(
    ([provider]) => !keys.data?.keys.some((key) => key.provider === provider),
  );

  async function remove(provider: string) {
    const body = <p>{say.removeWarning(provider)}</p>;
    if (!(await ask({ title: say.removeTitle, body, yes: words.remove, dangerous: true }))) return;
    const { warnings } = await daemon.call("_tenon/auth/logout", { provider });
    await reload();
    tell([say.removed, ...warnings].join(" "));
  }

  async function lookAgain() {
    await models.reload();
    tell(say.looked);
  }

  return (
    <>
      <Section title={say.keys} hint={say.keysHint}>
        <Problem of={keys.error} />
        <ul class="page-box page-list">
          {keys.data?.keys.map((key) => (
            <li key={`${key.provider} ${key.source}`}>
              <Icon of={KeyRound} class="dim" />
              <div class="grow">
                {key.provider}
                <div class="dim small">{`${say.source(key.source)} · ${key.address}`}</div>
                {key.unused && <div class="warning small">{say.unused(key.unused)}</div>}
              </div>
              {!key.unused && <span class="dim small">{countOf(key.provider)}</span>}
              {isStored(key) && (
                <IconButton icon={Trash2} label={say.remove} onClick={() => void attempt(() => remove(key.provider))} />
              )}
            </li>
          ))}
        </ul>
        {keys.data && <NewKey providers={keys.data.providers} onStored={reload} />}
      </Section>
      <Section
        title={say.servers}
        hint={models.data && servers.length === 0 ? say.noServers : say.serversHint}
        actions={
          <button class="button" onClick={() => void attempt(lookAgain)}>
            <Icon of={RefreshCw} />
            {say.lookAgain}
          </button>
        }
      >
        <ul class="page-box page-list">
          {servers.map(([provider, address]) => (
            <li key={provider}>
              <Icon of={Server} class="dim" />
              <div class="grow">
                {provider}
                <div class="dim small">{address}</div>
              </div>
              <span class="dim small">{countOf(provider)}</span>
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}

function NewKey({ providers, onStored }: { providers: string[]; onStored: () => Promise<void> }) {
  const chosen = useSignal(providers[0] ?? "");
  const provider = chosen.value;
  const target = useQuery(() => daemon.call("_tenon/auth/login", { provider }), [provider]);

  async function store(key: string, form: HTMLFormElement) {
    const { file, warnings } = await daemon.call("_tenon/auth/login", { provider, key });
    clear(form, "key");
    await onStored();
    tell([say.stored(file), ...warnings].join(" "));
  }

  return (
    <>
      <Form label={say.add} onSubmit={(field, form) => store(field("key"), form)}>
        <select
          class="field"
          aria-label={say.provider}
          value={provider}
          onChange={({ currentTarget }) => (chosen.value = currentTarget.value)}
        >
          {providers.map((name) => (
            <option>{name}</option>
          ))}
        </select>
        <input
          class="field grow"
          type="password"
          autocomplete="off"
          name="key"
          aria-label={say.key}
          placeholder={say.key}
          required
        />
        <button class="button primary">{say.store}</button>
      </Form>
      <span class="dim small">{target.data ? say.sentOnlyTo(target.data.address) : target.error}</span>
    </>
  );
}
