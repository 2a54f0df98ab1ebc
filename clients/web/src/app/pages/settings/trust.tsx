import { spelledOut } from "../../../format";
import type { ProjectTrustResult } from "../../../protocol";
import { daemon } from "../../connection";
import { Problem, Section } from "../../parts/page";
import type { Query } from "../../parts/query";
import { attempt } from "../../parts/toast";
import { words } from "../strings";

const say = words.permissions;

export function Trust({ cwd, trust: { data, error, reload } }: { cwd: string; trust: Query<ProjectTrustResult> }) {
  if (!data || data.state === "needless") return <Problem of={error} />;
  const trusted = data.state === "trusted";
  const toggle = () => daemon.call("_tenon/trust", { cwd, trust: !trusted, digest: data.digest }).finally(reload);
  return (
    <Section title={say.trust} hint={say.trustHint}>
      <div class="page-box">
        <div class="page-bar">
          <span class={trusted ? "page-tag good" : "page-tag warning"}>{trusted ? say.trusted : say.untrusted}</span>
          <code class="clip grow">.tenon/config.json</code>
          <button class="button" onClick={() => void attempt(toggle)}>
            {trusted ? say.revoke : say.grant}
          </button>
        </div>
        <pre class="settings-guarded">{spelledOut(data.settings.join("\n"))}</pre>
      </div>
    </Section>
  );
}
