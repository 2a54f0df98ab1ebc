// The models that can be used now, and which of them new sessions get.
import { useSignal } from "@preact/signals";

import { tokens } from "../../../format";
import type { ListModelsResult, ModelInfo } from "../../../protocol";
import { daemon } from "../../connection";
import { Problem, SearchBox, Section } from "../../parts/page";
import type { Query } from "../../parts/query";
import { attempt, tell } from "../../parts/toast";
import { words } from "../strings";
import { useSetting } from "./setting";

const say = words.providers;
const pageSize = 12;

function factsOf({ context, largest_context, input_price, output_price, abilities }: ModelInfo): string {
  const window = context ?? largest_context;
  const facts = [window && say.window(tokens(window), !context), say.price(input_price, output_price)];
  return [...facts, abilities.join(", ")].filter(Boolean).join(" · ");
}

export function Models({ cwd, models }: { cwd: string; models: Query<ListModelsResult> }) {
  const setting = useSetting(cwd, "model");
  const filter = useSignal("");
  const most = useSignal(pageSize);
  const testing = useSignal<string>();
  const wanted = filter.value.trim();
  const all = models.data?.models ?? [];
  const found = all.filter(({ name }) => name.toLowerCase().includes(wanted.toLowerCase()));
  // Any id that a provider serves will do, listed or not.
  const typed = /^[^/\s]+\/\S+$/.test(wanted) && !all.some(({ name }) => name === wanted) && wanted;

  const choose = (name?: string) => void attempt(() => setting.set(name).then(models.reload));
  async function test(name: string) {
    testing.value = name;
    const checking = daemon.call("_tenon/models/check", { names: [name] });
    const { verdicts } = await checking.finally(() => (testing.value = undefined));
    for (const verdict of verdicts) {
      if (!verdict.answers) throw new Error(`${name}: ${verdict.problem}`);
      tell(say.verdict(name, verdict.calls_tools, verdict.seconds));
    }
  }

  const usual = setting.own ?? all.find((model) => model.is_default)?.name;
  return (
    <Section
      title={say.models}
      hint={models.data && say.usual(usual, Boolean(setting.own))}
      actions={
        setting.own && (
          <button class="button" onClick={() => choose()}>
            {say.automatic}
          </button>
        )
      }
    >
      <Problem of={setting.error ?? models.error} />
      {setting.here !== setting.own && <p class="page-note warning">{words.settings.overridden(setting.here)}</p>}
      {models.data?.problems.map((problem) => (
        <p class="page-note warning">{problem}</p>
      ))}
      <div class="row wrap">
        <SearchBox label={say.search} value={filter.value} onInput={(text) => (filter.value = text)} />
        {typed && (
          <button class="button" onClick={() => choose(typed)}>
            {say.useTyped}
          </button>
        )}
      </div>
      {!models.isCurrent && <span class="dim">{say.asking}</span>}
      <ul class="page-box page-list settings-models">
        {found.slice(0, most.value).map((model) => (
          <li key={model.name}>
            <div class="grow">
              {model.name} {model.name === usual && <span class="page-tag good">{say.isUsual}</span>}
              <div class="dim small">{factsOf(model)}</div>
            </div>
            {model.name !== setting.own && (
              <button class="button" onClick={() => choose(model.name)}>
                {say.choose}
              </button>
            )}
            <button
              class="button"
              title={say.testHint}
              onClick={() => testing.value ?? void attempt(() => test(model.name))}
            >
              {testing.value === model.name ? say.testing : say.test}
            </button>
          </li>
        ))}
      </ul>
      {found.length > most.value && (
        <button class="button page-more" onClick={() => (most.value *= 4)}>
          {words.more(found.length - most.value)}
        </button>
      )}
    </Section>
  );
}
