// What `/` at the start of a message, and `@` anywhere in it, can become.
import { File, Folder } from "lucide";

import type { Choice } from "../ui/choices";
import { useAnswer } from "../ui/use-answer";
import { localCommands, submit } from "./state/actions";
import type { Props } from "./view";

/** `replace` puts text in place of the word before the caret. */
export function useCompletion({ chat, session }: Props, before: string, replace: (word: string, text: string) => void) {
  const [command] = /^\/\S*$/.exec(before) ?? [];
  const [mention] = /(?<=^|[\s(])@(?:"[^"\n]*|[^\s"]*)$/.exec(before.slice(-200)) ?? [];
  const [cwd, query] = [session.cwd.value, mention?.replace(/^@"?/, "")];
  const files = useAnswer(
    () => (query === undefined ? undefined : chat.daemon.call("_tenon/files/complete", { cwd, query })),
    [cwd, query],
  );

  if (mention) {
    const choices = (files.value?.matches ?? []).map((match): Choice => {
      const [, folder, name = match.path] = /^(.*\/)?(.+)$/.exec(match.path) ?? [];
      const isFolder = name.endsWith("/");
      const text = isFolder && !match.mention.endsWith('"') ? match.mention : `${match.mention} `;
      return { label: name, detail: folder, icon: isFolder ? Folder : File, choose: () => replace(mention, text) };
    });
    return { word: mention, choices: choices.filter((choice) => `@${choice.detail ?? ""}${choice.label}` !== mention) };
  }
  if (!command) return { word: "", choices: [] };

  const typed = command.slice(1).toLowerCase();
  const locals = localCommands(chat, session).map(({ name, description }) => ({ name, description, input: undefined }));
  const all = [...locals, ...session.commands.value.filter(({ name }) => !locals.some((each) => each.name === name))];
  const rank = (name: string) => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2);
  const choices = all
    .filter(({ name }) => name.includes(typed))
    .sort((one, other) => rank(one.name) - rank(other.name))
    .map(({ name, description, input }): Choice => ({
      label: `/${name}`,
      detail: input ? `${description} · ${input.hint}` : description,
      choose() {
        const runs = !input || name === typed;
        replace(command, `/${name} `);
        if (runs && session.draft.text.value.trim() === `/${name}`) submit(chat, session);
      },
    }));
  return { word: command, choices };
}
