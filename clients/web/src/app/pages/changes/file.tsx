import { useSignal } from "@preact/signals";
import { Check, ChevronDown, ChevronRight, FileCode, Redo2, X } from "lucide";

import { nameIn } from "../../../format";
import type { ChangedFile } from "../../../protocol";
import { strings } from "../../../strings";
import { Diff, Tally } from "../../../ui/diff";
import { Icon, IconButton } from "../../../ui/icon";
import { FilePath } from "../../parts/page";
import { go } from "../../route";
import { words } from "../strings";

const say = words.changes;
/** A file with more hunks starts folded. */
const mostHunks = 30;

export type Action = "keep" | "undo" | "redo";

interface Acting {
  actions: Action[];
  onAct: (action: Action, ids: string[]) => void;
}

const icons = { keep: Check, undo: X, redo: Redo2 };
const keys = { keep: "y", undo: "x", redo: "y" };

export function Buttons({ of, ids, actions, onAct }: Acting & { of: "hunk" | "file" | "all"; ids: string[] }) {
  return actions.map((action) => (
    <button
      key={action}
      class={of === "all" && action !== "undo" ? "button primary" : "button"}
      aria-label={`${say.actions[action]} ${say.scopes[of]}`}
      aria-keyshortcuts={of === "all" ? undefined : keys[action]}
      // The second click of two would fall on the next change.
      onClick={({ detail }) => detail < 2 && onAct(action, ids)}
    >
      {of !== "all" && <Icon of={icons[action]} class={action === "undo" ? "bad" : "good"} />}
      <span class={of === "file" ? "page-roomy" : undefined}>
        {of === "hunk" ? say.actions[action] : `${say.actions[action]} ${say.scopes[of]}`}
      </span>
    </button>
  ));
}

export function FileChange({ file, cwd, ...acting }: Acting & { file: ChangedFile; cwd: string }) {
  const { path, hunks, oldMode, newMode } = file;
  const folded = useSignal(hunks.length > mostHunks);
  const name = nameIn(cwd, path);
  const byHunk = hunks.length > 1 && !folded.value;
  const stop = (isOne: boolean) => isOne && { "data-stop": true, tabIndex: -1 };
  return (
    <section class="page-box review-file" aria-label={name} {...stop(!byHunk)}>
      <div class="page-bar">
        <button class="row" aria-expanded={!folded.value} onClick={() => (folded.value = !folded.value)}>
          <Icon of={folded.value ? ChevronRight : ChevronDown} class="dim" />
          <FilePath path={name} />
        </button>
        {!oldMode && <span class="page-tag good">{say.added}</span>}
        {!newMode && <span class="page-tag bad">{say.deleted}</span>}
        {hunks.length > 0 && <Tally patch={hunks.map(({ text }) => text).join("")} />}
        <span class="grow" />
        {newMode?.startsWith("100") && (
          <IconButton icon={FileCode} label={say.open} onClick={() => go("files", { path, line: hunks[0]?.line })} />
        )}
        <Buttons of="file" ids={[file.id]} {...acting} />
      </div>
      {file.conflict && <p class="page-note warning">{`${strings.changes.conflicts}: ${file.conflict}`}</p>}
      {file.uncertain && <p class="page-note warning">{`${strings.changes.uncertain}: ${file.uncertain}`}</p>}
      {oldMode && newMode && oldMode !== newMode && <p class="page-note dim">{say.mode(oldMode, newMode)}</p>}
      {file.hidden && <p class="page-note dim">{`${words.files.notShown}: ${file.hidden}`}</p>}
      {!folded.value &&
        hunks.map(({ id, line, text }) => (
          <div key={id} class="review-hunk" role="group" aria-label={say.line(line)} {...stop(byHunk)}>
            {byHunk && (
              <div class="row small">
                <span class="grow dim">{say.line(line)}</span>
                <Buttons of="hunk" ids={[id]} {...acting} />
              </div>
            )}
            <Diff patch={text} path={path} />
          </div>
        ))}
    </section>
  );
}
