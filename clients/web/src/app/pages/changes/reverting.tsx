// Undoing and redoing, with a question wherever the daemon stops.
import type { Methods } from "../../../acp";
import { nameIn } from "../../../format";
import type { FileRemark, IfConflict, IfUncertain, RevertResult } from "../../../protocol";
import { daemon } from "../../connection";
import { ask } from "../../parts/dialog";
import { Options } from "../../parts/page";
import { tell } from "../../parts/toast";
import { words } from "../strings";

const say = words.changes;

export type Direction = "undo" | "redo";
export type Selection = Methods["_tenon/changes/undo"]["params"];

export function Remarks({ title, remarks, cwd }: { title: string; remarks: FileRemark[]; cwd: string }) {
  return remarks.length === 0 ? null : (
    <div class="review-remarks">
      <strong>{title}</strong>
      <ul tabIndex={0} aria-label={title}>
        {remarks.map(({ path, reason }) => (
          <li>
            {path && <code>{nameIn(cwd, path)}</code>} <span class="dim">{reason}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

async function askHowToGoOn(direction: Direction, { cwd, conflicts, uncertain, uncovered }: RevertResult) {
  const body = (
    <>
      <Remarks title={say.conflicts} remarks={conflicts} cwd={cwd} />
      {conflicts.length > 0 && <Options label={say.conflicts} name="conflicts" choices={say.ifConflict} value="keep" />}
      <Remarks title={say.uncertain} remarks={uncertain} cwd={cwd} />
      {uncertain.length > 0 && (
        <Options label={say.uncertain} name="uncertain" choices={say.ifUncertain} value="leave" />
      )}
      <Remarks title={say.uncovered} remarks={uncovered} cwd={cwd} />
    </>
  );
  const answer = await ask({ title: say.stopped, body, yes: words[direction] });
  return answer && (Object.fromEntries(answer) as { conflicts?: IfConflict; uncertain?: IfUncertain });
}

export async function revert(direction: Direction, selection: Selection, reload: () => Promise<unknown>) {
  const result = await daemon.call(`_tenon/changes/${direction}`, selection).finally(reload);
  if (result.stopped) {
    const choices = await askHowToGoOn(direction, result);
    if (choices) await revert(direction, { ...selection, ...choices }, reload);
    return;
  }
  const names = result.files.map(({ path }) => nameIn(result.cwd, path));
  const redo = { label: words.redo, run: () => revert("redo", { sessionId: selection.sessionId }, reload) };
  const text = say.reverted(direction, names) + say.leftAlone(result.uncovered.length);
  tell(text, direction === "undo" && names.length > 0 ? redo : undefined);
}
