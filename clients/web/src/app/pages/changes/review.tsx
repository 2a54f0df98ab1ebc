// One session's changes: its files, hunk by hunk, and its turns.
import { useSignal } from "@preact/signals";
import { CircleCheck, Redo2, Undo2 } from "lucide";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import { type Direction, Remarks, type Selection, outcomeOf, revert } from "../../../dialogs/revert";
import type { ChangedTurn } from "../../../protocol";
import { strings } from "../../../strings";
import { IconButton } from "../../../ui/icon";
import { daemon } from "../../connection";
import { Blank, type PageProps, Problem, Section, Switch, oneOf } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { attempt, tell } from "../../parts/toast";
import { amend } from "../../route";
import { words } from "../strings";
import { type Action, Buttons, FileChange } from "./file";

const say = words.changes;
const pageSize = 20;

async function revertAndTell(direction: Direction, selection: Selection, reload: () => Promise<unknown>) {
  const result = await revert(daemon, direction, selection).finally(reload);
  if (!result) return;
  const { sessionId } = selection;
  const redo = { label: say.actions.redo, run: () => revertAndTell("redo", { sessionId }, reload) };
  const text = outcomeOf(direction, result) + say.leftAlone(result.uncovered.length);
  tell(text, direction === "undo" && result.files.length > 0 ? redo : undefined);
}

export function Review({ sessionId, query }: { sessionId: string; query: PageProps["query"] }) {
  const show = oneOf(say.standings, query.show);
  const turn = Number(query.turn) || undefined;
  const { data, error, reload } = useQuery(
    async () => {
      const undone = show === "undone";
      const [review, { turns }] = await Promise.all([
        daemon.call("_tenon/changes/review", { sessionId, turn, undone }),
        daemon.call("_tenon/changes/list", { sessionId }),
      ]);
      return { ...review, turns, turn, undone };
    },
    [show, turn],
    ["_tenon/changes/updated"],
  );
  const most = useSignal(pageSize);
  const { list, holdPlace } = useStops();
  const busy = useRef(false);

  function act(action: Action, selected: Omit<Selection, "sessionId">) {
    if (busy.current) return;
    busy.current = true;
    holdPlace();
    const selection = { sessionId, turn: data?.turn, ...selected };
    const keep = async () => {
      await daemon.call("_tenon/changes/keep", selection).finally(reload);
      tell(say.kept);
    };
    void attempt(() => (action === "keep" ? keep() : revertAndTell(action, selection, reload))).then(
      () => (busy.current = false),
    );
  }

  if (!data) return <Problem of={error} />;
  const { files, cwd } = data;
  const actions: Action[] = data.undone ? ["redo"] : ["undo", "keep"];
  // Ids stand for the changes as they are shown, so nothing unseen is kept or undone.
  const onAct = (action: Action, ids: string[]) => act(action, { ids });
  return (
    <div class="review-layout">
      <div ref={list} class="review-files">
        <div class="row wrap">
          <Switch label={words.show} choices={say.standings} value={show} onChange={(show) => amend({ show })} />
          <span class="grow dim review-count">{files.length > 0 && say.files(files.length)}</span>
          {files.length > 0 && <Buttons of="all" actions={actions} ids={files.map(({ id }) => id)} onAct={onAct} />}
        </div>
        {files.length === 0 && <Blank icon={CircleCheck} title={data.undone ? say.noneUndone : say.nonePending} />}
        {files.slice(0, most.value).map((file) => (
          <FileChange key={file.path} file={file} cwd={cwd} actions={actions} onAct={onAct} />
        ))}
        {files.length > most.value && (
          <button class="button page-more" onClick={() => (most.value += pageSize)}>
            {words.more(files.length - most.value)}
          </button>
        )}
        <Remarks title={strings.changes.uncovered} remarks={data.uncovered} cwd={cwd} />
      </div>
      {data.turns.length > 0 && <Turns turns={data.turns} chosen={turn} onAct={(to, turn) => act(to, { turn })} />}
    </div>
  );
}

/** Keys that step through the hunks and decide on them. The focus stays in its place when a hunk goes. */
function useStops() {
  const list = useRef<HTMLDivElement>(null);
  const place = useRef(-1);
  const stops = () => [...(list.current?.querySelectorAll<HTMLElement>("[data-stop]") ?? [])];
  const current = () => stops().findIndex((stop) => stop.contains(document.activeElement));

  useLayoutEffect(() => {
    if (place.current < 0 || document.activeElement !== document.body) return;
    (stops()[place.current] ?? stops().at(-1) ?? list.current?.querySelector<HTMLElement>(":checked"))?.focus();
    place.current = -1;
  });

  function onKeyDown({ key, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent) {
    if (ctrlKey || metaKey || altKey || document.querySelector("dialog")) return;
    const step = { n: 1, p: -1 }[key];
    if (step) stops()[current() + step]?.focus();
    else if (!repeat && /^[yx]$/.test(key)) {
      stops()[current()]?.querySelector<HTMLElement>(`[aria-keyshortcuts=${key}]`)?.click();
    }
  }
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return { list, holdPlace: () => (place.current = current()) };
}

interface TurnsProps {
  turns: ChangedTurn[];
  chosen?: number;
  onAct: (direction: Direction, turn: number) => void;
}

function Turns({ turns, chosen, onAct }: TurnsProps) {
  return (
    <Section title={say.turns}>
      <ul class="page-box page-list review-turns">
        {turns.map(({ turn, prompt, ...counts }) => (
          <li key={turn}>
            <div class="grow">
              <button
                class="page-cover"
                title={say.onlyTurn}
                aria-pressed={turn === chosen}
                onClick={() => amend({ turn: turn === chosen ? undefined : turn })}
              >
                {prompt || say.turn(turn)}
              </button>
              <div class="dim small">{say.counts(counts)}</div>
            </div>
            <div class="page-actions">
              {counts.undone > 0 && (
                <IconButton icon={Redo2} label={say.redoTurn} onClick={() => onAct("redo", turn)} />
              )}
              {counts.pending + counts.kept > 0 && (
                <IconButton icon={Undo2} label={say.undoTurn} onClick={() => onAct("undo", turn)} />
              )}
            </div>
          </li>
        ))}
      </ul>
      <p class="dim small review-keys">
        {Object.entries(say.keys).map(([key, meaning]) => (
          <span>
            <kbd>{key}</kbd> {meaning}
          </span>
        ))}
      </p>
    </Section>
  );
}
