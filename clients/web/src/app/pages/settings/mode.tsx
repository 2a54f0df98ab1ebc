import { ask } from "../../../dialogs/ask";
import { Options } from "../../../ui/options";
import { Form, Problem, Section } from "../../parts/page";
import { tell } from "../../parts/toast";
import { words } from "../strings";
import { useSetting } from "./setting";

const say = words.permissions;

export function Mode({ cwd, trust }: { cwd: string; trust?: string }) {
  const { own = "ask", here, error, set } = useSetting(cwd, "mode", [trust]);

  // It is saved by a button, as arrow keys choose each mode on their way.
  async function save(mode: string) {
    const question = { title: say.bypassTitle, body: <p>{say.bypassWarning}</p>, yes: say.bypass, dangerous: true };
    if (mode === "bypass" && !(await ask(question))) return;
    await set(mode);
    tell(say.modeSaved(mode));
  }

  return (
    <Section title={say.mode} hint={say.modeHint}>
      <Problem of={error} />
      {here && here !== own && <p class="page-note warning">{words.settings.overridden(here)}</p>}
      {here && (
        <Form key={own} label={say.mode} onSubmit={(field) => save(field("mode"))}>
          <div class="settings-modes">
            <Options label={say.mode} name="mode" choices={say.modes} value={own} />
          </div>
          <button class="button primary">{say.saveMode}</button>
        </Form>
      )}
    </Section>
  );
}
