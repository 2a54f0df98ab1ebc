import { useSignal } from "@preact/signals";
import { Brain, Trash2 } from "lucide";

import { ago, baseName } from "../../format";
import type { MemoryNote } from "../../protocol";
import { IconButton } from "../../ui/icon";
import { daemon } from "../connection";
import { Editable } from "../parts/editable";
import { Blank, Form, Page, type PageProps, Problem, ScopeField, SearchBox, Section, clear } from "../parts/page";
import { useQuery } from "../parts/query";
import { attempt, tell } from "../parts/toast";
import { words } from "./strings";

const say = words.memory;

export function Memory({ cwd }: PageProps) {
  const filter = useSignal("");
  const query = filter.value.trim() || undefined;
  const { data, error, reload } = useQuery(() => daemon.call("_tenon/memory/list", { cwd, query }), [query]);
  const notes = data?.notes.toReversed() ?? [];
  const add = (text: string, user: boolean) => daemon.call("_tenon/memory/add", { cwd, text, user }).then(reload);

  async function remove({ id, text, user }: MemoryNote) {
    await daemon.call("_tenon/memory/delete", { cwd, id });
    await reload();
    tell(say.deleted, { label: words.undo, run: () => add(text, user) });
  }

  const item = (note: MemoryNote) => (
    <Editable
      key={note.id}
      label={say.edit}
      text={note.text}
      onSave={(text) => daemon.call("_tenon/memory/edit", { cwd, id: note.id, text }).then(reload)}
      actions={<IconButton icon={Trash2} label={say.delete} onClick={() => void attempt(() => remove(note))} />}
    >
      <span class="grow">{note.text}</span>
      <span class="dim small page-roomy">{ago(note.time)}</span>
    </Editable>
  );

  return (
    <Page
      title={words.pages.memory}
      hint={say.hint}
      actions={<SearchBox label={say.search} value={filter.value} onInput={(text) => (filter.value = text)} />}
    >
      <Form
        label={say.add}
        onSubmit={async (field, form) => {
          await add(field("text"), field("everywhere") !== "");
          clear(form, "text");
        }}
      >
        <input class="field grow" name="text" aria-label={say.note} placeholder={say.example} required />
        <ScopeField />
        <button class="button primary">{words.add}</button>
      </Form>
      <Problem of={error} />
      {data && notes.length === 0 && (
        <Blank icon={Brain} title={query ? words.nothingFound : say.none} hint={!query && say.noneHint} />
      )}
      {[false, true].map((user) => {
        const some = notes.filter((note) => note.user === user);
        return (
          some.length > 0 && (
            <Section title={user ? words.allProjects : `${words.thisProject}: ${baseName(data?.project ?? cwd)}`}>
              <ul class="page-box page-list">{some.map(item)}</ul>
            </Section>
          )
        );
      })}
    </Page>
  );
}
