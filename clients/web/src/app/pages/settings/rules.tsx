import { useSignal } from "@preact/signals";
import { Trash2 } from "lucide";

import { ask } from "../../../dialogs/ask";
import { nameIn, spelledOut } from "../../../format";
import type { RuleInfo } from "../../../protocol";
import { IconButton } from "../../../ui/icon";
import { daemon } from "../../connection";
import { Form, Problem, ScopeField, Section, clear } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { attempt } from "../../parts/toast";
import { words } from "../strings";

const say = words.permissions;
const tones: Partial<Record<string, string>> = { allow: "good", ask: "warning", deny: "bad", refuse: "bad" };

const Verdict = ({ of }: { of: string }) => (
  <span class={`page-tag settings-verdict ${tones[of] ?? "dim"}`}>{say.lists[of] ?? of}</span>
);

export function Rules({ cwd, trust }: { cwd: string; trust?: string }) {
  const { data, error, reload } = useQuery(() => daemon.call("_tenon/permissions/list", { cwd }), [trust]);

  async function add(field: (name: string) => string, form: HTMLFormElement) {
    const [list, rules, everywhere] = [field("list"), [field("rule")], field("everywhere") !== ""];
    await daemon.call("_tenon/permissions/add", { cwd, list, rules, everywhere });
    clear(form, "rule");
    await reload();
  }

  async function remove({ list, rule }: RuleInfo) {
    const question = { title: say.removeTitle, body: <p>{say.removeWarning(rule)}</p>, yes: words.remove };
    if ((list === "deny" || list === "ask") && !(await ask({ ...question, dangerous: true }))) return;
    await daemon.call("_tenon/permissions/remove", { cwd, list, rule }).finally(reload);
  }

  return (
    <>
      <Section title={say.rules} hint={say.rulesHint}>
        <Problem of={error} />
        <ul class="page-box page-list">
          {data?.rules.map((rule) => (
            <li key={`${rule.file} ${rule.list} ${rule.rule}`}>
              <Verdict of={rule.list} />
              <div class="grow">
                <code>{spelledOut(rule.rule)}</code>
                {rule.problem && <div class="warning small">{rule.problem}</div>}
                <div class="dim small clip" title={rule.file}>
                  {!rule.active && <span class="warning">{`${say.waitsForTrust} · `}</span>}
                  {nameIn(cwd, rule.file)}
                </div>
              </div>
              {!rule.file.endsWith("/.tenon/config.json") && (
                <IconButton icon={Trash2} label={say.remove} onClick={() => void attempt(() => remove(rule))} />
              )}
            </li>
          ))}
        </ul>
        <Form label={say.add} onSubmit={add}>
          <select class="field" name="list" aria-label={say.effect}>
            {["allow", "ask", "deny"].map((list) => (
              <option value={list}>{say.lists[list]}</option>
            ))}
          </select>
          <input
            class="field grow settings-code"
            name="rule"
            aria-label={say.rule}
            placeholder="Bash(npm test *)"
            {...verbatim}
          />
          <ScopeField />
          <button class="button primary">{words.add}</button>
        </Form>
      </Section>
      <Trial cwd={cwd} rules={data} />
    </>
  );
}

const verbatim = { required: true, spellcheck: false, autocapitalize: "off" } as const;

function Trial({ cwd, rules }: { cwd: string; rules: unknown }) {
  const typed = useSignal("");
  const command = typed.value;
  const check = async () => command && daemon.call("_tenon/permissions/check", { cwd, command });
  const { data, error, reload } = useQuery(check, [command, rules]);
  return (
    <Section title={say.trial} hint={say.trialHint}>
      <Form label={say.trial} onSubmit={(field) => ((typed.value = field("command")), reload())}>
        <input
          class="field grow settings-code"
          name="command"
          aria-label={say.command}
          placeholder="git push"
          {...verbatim}
        />
        <button class="button">{say.check}</button>
      </Form>
      <Problem of={error} />
      <div class="row" role="status">
        {data && (
          <>
            <Verdict of={data.verdict} />
            <span class="grow settings-why">{data.why + (data.sandbox === "none" ? "" : say.sandboxed)}</span>
          </>
        )}
      </div>
    </Section>
  );
}
