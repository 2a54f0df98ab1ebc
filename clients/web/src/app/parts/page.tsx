// What the pages are built from.
import "./fields.css";
import "./page.css";

import { useSignal } from "@preact/signals";
import { type IconNode, Search } from "lucide";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

import type { Chat } from "../../chat";
import { messageOf } from "../../rpc";
import { Icon } from "../../ui/icon";
import type { Route } from "../route";
import { words } from "../strings";

export interface PageProps {
  chat: Chat;
  /** The folder of the session in front. */
  cwd: string;
  query: Route["query"];
  onFind: () => void;
}

interface Titled {
  title: string;
  hint?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

function Heading({ tag: Tag, title, hint, actions }: Titled & { tag: "h1" | "h2" }) {
  return (
    <div class="page-heading">
      <div>
        <Tag>{title}</Tag>
        {hint && <p class="dim">{hint}</p>}
      </div>
      {actions && <div class="row wrap">{actions}</div>}
    </div>
  );
}

export function Page({ wide, ...props }: Titled & { wide?: boolean }) {
  return (
    <div class="page">
      <div class={wide ? "page-body page-wide" : "page-body"}>
        <Heading tag="h1" {...props} />
        {props.children}
      </div>
    </div>
  );
}

export function Section(props: Titled) {
  return (
    <section class="page-section" aria-label={props.title}>
      <Heading tag="h2" {...props} />
      {props.children}
    </section>
  );
}

export function Blank({ icon, title, hint }: Titled & { icon: IconNode }) {
  return (
    <div class="page-blank">
      <Icon of={icon} />
      <strong>{title}</strong>
      {hint && <span class="dim">{hint}</span>}
    </div>
  );
}

export function Problem({ of }: { of?: string }) {
  return of ? (
    <p class="page-problem bad" role="alert">
      {of}
    </p>
  ) : null;
}

interface SwitchProps<Value extends string> {
  label: string;
  choices: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
}

export function Switch<Value extends string>({ label, choices, value, onChange }: SwitchProps<Value>) {
  const name = useId();
  return (
    <div class="page-switch" role="radiogroup" aria-label={label}>
      {(Object.keys(choices) as Value[]).map((choice) => (
        <label key={choice}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
          {choices[choice]}
        </label>
      ))}
    </div>
  );
}

/** The choice that an address names, or else the usual one, or the first. */
export const oneOf = <Value extends string>(choices: Record<Value, string>, named = "", usual?: NoInfer<Value>) =>
  (Object.hasOwn(choices, named) ? named : (usual ?? Object.keys(choices)[0])) as Value;

export function SearchBox({
  label,
  value,
  onInput,
}: {
  label: string;
  value: string;
  onInput: (text: string) => void;
}) {
  return (
    <label class="page-search grow">
      <Icon of={Search} class="dim" />
      <input
        type="search"
        class="field"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
      />
    </label>
  );
}

interface FormProps {
  label: string;
  onSubmit: (field: (name: string) => string, form: HTMLFormElement) => Promise<unknown>;
  onCancel?: () => void;
  children: ComponentChildren;
}

/** A failure is shown below the fields, which keep their text. */
export function Form({ label, onSubmit, onCancel, children }: FormProps) {
  const problem = useSignal<string>();
  const busy = useSignal(false);
  async function submit(form: HTMLFormElement) {
    const fields = new FormData(form);
    busy.value = true;
    problem.value = undefined;
    await onSubmit((name) => (fields.get(name) as string | null)?.trim() ?? "", form).catch(
      (error) => (problem.value = messageOf(error)),
    );
    busy.value = false;
  }
  return (
    <form
      class="page-form"
      aria-label={label}
      aria-busy={busy.value}
      autocomplete="off"
      onKeyDown={({ key }) => key === "Escape" && onCancel?.()}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy.value) void submit(event.currentTarget);
      }}
    >
      <div class="row wrap">{children}</div>
      <Problem of={problem.value} />
    </form>
  );
}

/** Empties what was typed in a field once it is saved, and leaves the form's choices as they are. */
export function clear(form: HTMLFormElement, name: string): void {
  (form.elements.namedItem(name) as HTMLInputElement).value = "";
}

export function ScopeField() {
  return (
    <select class="field" name="everywhere" aria-label={words.scope}>
      <option value="">{words.thisProject}</option>
      <option value="yes">{words.allProjects}</option>
    </select>
  );
}

/** Where room is short, the folder gives way before the name. */
export function FilePath({ path }: { path: string }) {
  const end = path.lastIndexOf("/") + 1;
  return (
    <span class="page-path" title={path}>
      <span class="clip dim">{path.slice(0, end)}</span>
      <span class="clip">{path.slice(end)}</span>
    </span>
  );
}
