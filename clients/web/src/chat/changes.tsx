// The files that a session has changed and the user has not yet kept or undone.
import { Check, Files, Undo2 } from "lucide";

import { nameIn } from "../format";
import type { ChangedFile } from "../protocol";
import { strings } from "../strings";
import { Diff, Tally } from "../ui/diff";
import { Icon, IconButton } from "../ui/icon";
import { Fold } from "./fold";
import { revertIn } from "./state/changes";
import type { Props } from "./view";

const patchOf = (file: ChangedFile) => file.hunks.map((hunk) => hunk.text).join("");
const mostFiles = 100;

export function Changes({ chat, session }: Props) {
  const words = strings.changes;
  const files = session.changes.value;
  const keep = (paths: string[]) => void session.ask("_tenon/changes/keep", { paths });
  const undo = (paths: string[]) => void revertIn(session, "undo", paths);
  const all = files.map((file) => file.path);
  const head = (
    <>
      <Icon of={Files} />
      <span class="clip">{words.count(files.length)}</span>
    </>
  );
  const beside = (
    <>
      {chat.host.review && (
        <button type="button" class="quiet" onClick={() => chat.host.review?.(session.id.value ?? "")}>
          {words.review}
        </button>
      )}
      <button
        type="button"
        class="quiet"
        aria-label={words.undoAll}
        disabled={session.isBusy}
        onClick={() => undo(all)}
      >
        {words.undo}
      </button>
      <button type="button" class="quiet" aria-label={words.keepAll} onClick={() => keep(all)}>
        {words.keep}
      </button>
    </>
  );
  const fileFold = (file: ChangedFile) => {
    const [name, patch] = [nameIn(session.cwd.value, file.path), patchOf(file)];
    const remark = file.hidden ?? file.uncertain ?? file.conflict;
    const head = (
      <>
        <span class="clip">{name}</span>
        <Tally patch={patch} />
      </>
    );
    const beside = (
      <>
        <IconButton
          icon={Undo2}
          label={words.undoFile(name)}
          disabled={session.isBusy}
          onClick={() => undo([file.path])}
        />
        <IconButton icon={Check} label={words.keepFile(name)} onClick={() => keep([file.path])} />
      </>
    );
    return (
      <Fold key={file.path} head={head} beside={beside}>
        {remark && <p class="warning">{remark}</p>}
        {patch && <Diff patch={patch} path={file.path} />}
      </Fold>
    );
  };
  return (
    <Fold head={head} beside={beside}>
      {files.slice(0, mostFiles).map(fileFold)}
      {files.length > mostFiles && <p class="dim">{words.more(files.length - mostFiles)}</p>}
    </Fold>
  );
}
