import { Cpu, KeyRound } from "lucide";
import { useState } from "preact/hooks";

import { tokens } from "../../format";
import type { ModelInfo } from "../../protocol";
import { strings } from "../../strings";
import type { Choice } from "../../ui/choices";
import { LineInput } from "../../ui/line-input";
import { Picker } from "../../ui/sheet";
import { useAnswer } from "../../ui/use-answer";
import { useAttempt } from "../../ui/use-attempt";
import type { SheetProps } from ".";

const words = strings.models;

function factsOf({ context, largest_context, input_price, output_price }: ModelInfo): string {
  const size = context ?? largest_context;
  return [size && tokens(size), input_price && words.prices(input_price, output_price ?? 0)]
    .filter(Boolean)
    .join(" · ");
}

export function Models({ chat, session, provider }: SheetProps & { provider?: string }) {
  const { value, error } = useAnswer(() => chat.daemon.call("_tenon/models/list", { provider, all: true }), [provider]);
  const current = session.option("model")?.currentValue;
  const choice = (name: string, detail?: string): Choice => ({
    label: name,
    detail,
    current: name === current,
    choose: () => void session.setOption("model", name),
  });
  const choices = (value?.models ?? []).map((model) => choice(model.name, factsOf(model)));
  const ways: Choice[] = [
    { icon: KeyRound, label: words.pasteKey, choose: () => (chat.sheet.value = { name: "keys" }) },
    { icon: Cpu, label: words.runLocal, choose: () => (chat.sheet.value = { name: "provider", provider: "local" }) },
  ];
  const more = (query: string) => {
    if (/^\S+\/\S+$/.test(query))
      return choices.some(({ label }) => label === query) ? [] : [choice(query, words.unlisted)];
    return provider || query || !value ? [] : ways;
  };
  const empty = error ?? (value ? (value.problems[0] ?? words.noMatch) : words.looking);
  return (
    <Picker label={strings.commands.model} choices={choices} more={more} empty={empty} onChosen={() => chat.focus()} />
  );
}

function Key({ chat, session, close, provider }: SheetProps & { provider: string }) {
  const { value, error } = useAnswer(() => chat.daemon.call("_tenon/auth/login", { provider }), [provider]);
  const [problem, attempt] = useAttempt();
  const store = async (key: string) => {
    const { warnings } = await chat.daemon.call("_tenon/auth/login", { provider, key: key.trim() });
    for (const text of warnings) session.line.note({ text, tone: "warning" });
    chat.sheet.value = { name: "provider", provider };
  };
  return (
    <>
      <LineInput secret label={words.keyFor(provider)} onEnter={(key) => attempt(store(key)).then(() => false)} onLeave={close} />
      {value && <p class="small dim">{words.sentOnlyTo(value.address)}</p>}
      <p class="bad" role="alert">
        {problem || error}
      </p>
    </>
  );
}

export function Keys(props: SheetProps) {
  const [provider, setProvider] = useState("");
  const { value, error } = useAnswer(() => props.chat.daemon.call("_tenon/auth/list", {}), []);
  if (provider) return <Key {...props} provider={provider} />;
  const choices = (value?.providers ?? []).map((name) => ({
    label: name,
    detail: value?.keys.some((key) => key.provider === name) ? words.hasKey : undefined,
    choose: () => setProvider(name),
  }));
  return <Picker label={words.provider} choices={choices} empty={error ?? (value ? strings.noMatch : words.looking)} />;
}
