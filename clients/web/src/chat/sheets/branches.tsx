import { ArchiveRestore, GitBranch, Pencil, Trash2 } from "lucide";
import { useEffect, useState } from "preact/hooks";

import type { BranchInfo } from "../../protocol";
import { strings } from "../../strings";
import { Icon, IconButton } from "../../ui/icon";
import { LineInput } from "../../ui/line-input";
import { useAttempt } from "../../ui/use-attempt";
import type { SheetProps } from ".";

const words = strings.branches;

export function Branches({ chat, session }: SheetProps) {
  const [restoreFiles, setRestoreFiles] = useState(false);
  const [naming, setNaming] = useState(0);
  const [problem, attempt] = useAttempt();
  useEffect(session.loadBranches, []);
  const branches = session.branches.value;
  const sessionId = session.id.value ?? "";

  const act = (work: Promise<unknown>) => void attempt(work).then(session.loadBranches);
  const change = (id: number, changes: { label?: string; deleted?: boolean }) => {
    act(chat.daemon.call("_tenon/branches/edit", { sessionId, id, ...changes }));
    setNaming(0);
  };
  const go = (id: number) =>
    act(chat.daemon.call("_tenon/branches/switch", { sessionId, id, restoreFiles }).then(() => chat.focus()));

  const row = ({ id, name, firstLine, messages, current, deleted }: BranchInfo) =>
    naming === id ? (
      <LineInput
        label={words.name}
        initial={name}
        onEnter={(label) => change(id, { label })}
        onLeave={() => setNaming(0)}
      />
    ) : (
      <div class="row session-row" aria-current={current}>
        <button type="button" class="session-open row grow" onClick={() => (current ? chat.focus() : go(id))}>
          <Icon of={GitBranch} class="dim" />
          <span class="grow">
            <span class="clip">{deleted ? <del>{firstLine}</del> : firstLine}</span>
            <span class="clip small dim">{words.facts(name || words.numbered(id), messages, current)}</span>
          </span>
        </button>
        <IconButton icon={Pencil} label={words.rename(id)} onClick={() => setNaming(id)} />
        <IconButton
          icon={deleted ? ArchiveRestore : Trash2}
          label={deleted ? words.restore(id) : words.delete(id)}
          disabled={current}
          onClick={() => change(id, { deleted: !deleted })}
        />
      </div>
    );
  const tree = (parent: number) => {
    const children = branches.filter((branch) => branch.parent === parent);
    return (
      children.length > 0 && (
        <ul class="branch-tree">
          {children.map((branch) => (
            <li key={branch.id}>
              {row(branch)}
              {tree(branch.id)}
            </li>
          ))}
        </ul>
      )
    );
  };
  return (
    <>
      {tree(0)}
      <label class="row small dim">
        <input
          type="checkbox"
          checked={restoreFiles}
          onChange={(event) => setRestoreFiles(event.currentTarget.checked)}
        />
        {words.restoreFiles}
      </label>
      <p class="bad" role="alert">
        {problem}
      </p>
    </>
  );
}
