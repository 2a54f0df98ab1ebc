// Undoing and redoing, with a question wherever the daemon stops.
import type { Methods } from "../acp";
import type { Daemon } from "../daemon";
import { nameIn } from "../format";
import type { FileRemark, IfConflict, IfUncertain, RevertResult } from "../protocol";
import { strings } from "../strings";
import { Options } from "../ui/options";
import { ask } from "./ask";

const words = strings.changes;

export type Direction = "undo" | "redo";
export type Selection = Methods["_tenon/changes/undo"]["params"];

export function Remarks({ title, remarks, cwd }: { title: string; remarks: FileRemark[]; cwd: string }) {
  return remarks.length === 0 ? null : (
    <div class="remarks">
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
      <Remarks title={words.conflicts} remarks={conflicts} cwd={cwd} />
      {conflicts.length > 0 && (
        <Options label={words.conflicts} name="conflicts" choices={words.ifConflict} value="keep" />
      )}
      <Remarks title={words.uncertain} remarks={uncertain} cwd={cwd} />
      {uncertain.length > 0 && (
        <Options label={words.uncertain} name="uncertain" choices={words.ifUncertain} value="leave" />
      )}
      <Remarks title={words.uncovered} remarks={uncovered} cwd={cwd} />
    </>
  );
  const answer = await ask({ title: words.stopped, body, yes: words[direction] });
  return answer && (Object.fromEntries(answer) as { conflicts?: IfConflict; uncertain?: IfUncertain });
}

/** Gives nothing if the user declines to go on. */
export async function revert(daemon: Daemon, direction: Direction, selection: Selection) {
  for (;;) {
    const result = await daemon.call(`_tenon/changes/${direction}`, selection);
    if (!result.stopped) return result;
    const choices = await askHowToGoOn(direction, result);
    if (!choices) return undefined;
    selection = { ...selection, ...choices };
  }
}

export function outcomeOf(direction: Direction, { cwd, files }: RevertResult): string {
  const names = files.map(({ path }) => nameIn(cwd, path));
  return words.reverted(direction, names);
}
