// A tool call: one line for a look-up, and a card for a change or a command.
import {
  CircleHelp,
  CircleSlash,
  CircleX,
  ExternalLink,
  FileDiff,
  FileText,
  Globe,
  type IconNode,
  ListChecks,
  LoaderCircle,
  Map as MapIcon,
  Pencil,
  Search,
  Terminal,
  Wrench,
} from "lucide";
import { useContext } from "preact/hooks";

import { nameIn, spelledOut } from "../format";
import { strings } from "../strings";
import { Code } from "../ui/code";
import { Diff, Tally } from "../ui/diff";
import { Icon, IconButton } from "../ui/icon";
import { LineInput } from "../ui/line-input";
import { Markdown } from "../ui/markdown";
import { withPlaces } from "../ui/places";
import { CopyButton, PathLink, Surroundings } from "../ui/surroundings";
import { useAnswer } from "../ui/use-answer";
import { Zoomable } from "./chip";
import { Fold } from "./fold";
import type { ItemProps } from "./item";
import { edit } from "./state/actions";
import { type Call, isOver } from "./state/items";
import type { Props } from "./view";

const words = strings.call;

export const kindIcons: Record<string, IconNode> = {
  read: FileText,
  search: Search,
  edit: Pencil,
  execute: Terminal,
  think: ListChecks,
  fetch: Globe,
  switch_mode: MapIcon,
};

const mostLinks = 200;

export function Output({ text, fromEnd }: { text: string; fromEnd: boolean }) {
  const parts = withPlaces(text);
  const linked = () => parts.map((part) => (part.place ? <PathLink {...part.place}>{part.text}</PathLink> : part.text));
  return (
    <pre class={fromEnd ? "output from-end" : "output"} tabIndex={0}>
      <span>{parts.length > 2 * mostLinks ? text : linked()}</span>
    </pre>
  );
}

export function Patches({ chat, session, id, call, pending }: Props & { id: string; call: Call; pending: boolean }) {
  const { host } = chat;
  return call.patches.map(({ path, patch }) => (
    <div class="patch">
      {(pending || call.patches.length > 1) && (
        <div class="patch-head row small">
          <span class="clip">
            <PathLink path={path}>{spelledOut(nameIn(session.cwd.value, path))}</PathLink>
          </span>
          <Tally patch={patch} />
          <span class="grow" />
          {host.showDiff && (
            <IconButton
              icon={FileDiff}
              label={words.openDiff}
              onClick={() =>
                host.showDiff?.({ sessionId: session.id.value ?? "", toolCallId: id, path, patch, pending })
              }
            />
          )}
        </div>
      )}
      <Diff patch={patch} path={path} />
    </div>
  ));
}

function Mark({ call, isLive }: { call: Call; isLive: boolean }) {
  if (isLive || call.status === "in_progress") return <Icon of={LoaderCircle} class="spin" />;
  if (call.status === "failed") return <Icon of={CircleX} class="bad" />;
  return (
    <Icon
      of={
        call.status === "cancelled"
          ? CircleSlash
          : (kindIcons[call.kind] ?? (call.name === "ask" ? CircleHelp : Wrench))
      }
    />
  );
}

function Running({ chat, session, call }: Props & { call: Call }) {
  const look = () => chat.daemon.call("_tenon/jobs/output", { sessionId: session.id.value ?? "", id: 0 });
  const { value } = useAnswer(() => (call.takesInput ? look() : undefined), [call.output]);
  const type = async (text: string) => Boolean(await session.ask("_tenon/jobs/input", { id: 0, text: `${text}\n` }));
  return (
    <div class="call-foot row wrap small">
      {call.takesInput && <LineInput secret={value?.secret} label={words.input} onEnter={type} />}
      <button type="button" class="button" onClick={() => void session.ask("_tenon/jobs/background", {})}>
        {words.background}
      </button>
    </div>
  );
}

export function CallCard({ chat, session, item, isLive }: ItemProps<"call">) {
  const around = useContext(Surroundings);
  const { call } = item;
  const { command, path, patches, plan } = call;
  const failed = call.status === "failed";
  const output = patches.length > 0 && !failed ? "" : call.output.replace(/\s*(\[Exit status 0\])?\s*$/, "");
  const isCard = command !== undefined || patches.length > 0 || failed;
  const only = patches.length === 1 ? patches[0] : undefined;
  const isLong = command !== undefined && (command.length > 160 || command.includes("\n"));
  const isRunning = isLive && command !== undefined && !isOver(call);

  const head = (
    <>
      <Mark call={call} isLive={isLive} />
      {command ? (
        <code class={isLong ? "clip" : "clip short-command"}>{spelledOut(command)}</code>
      ) : (
        <span class="clip">{spelledOut(call.title)}</span>
      )}
      <span class="spoken">{words.states[call.status]}</span>
      {only && <Tally patch={only.patch} />}
    </>
  );
  const beside = (
    <span class="row call-tools">
      {command && <CopyButton text={command} label={words.copyCommand} />}
      {only && chat.host.showDiff && (
        <IconButton
          icon={FileDiff}
          label={words.openDiff}
          onClick={() =>
            chat.host.showDiff?.({ ...only, sessionId: session.id.value ?? "", toolCallId: item.id, pending: false })
          }
        />
      )}
      {path && (call.kind === "read" || call.kind === "edit") && (
        <IconButton icon={ExternalLink} label={strings.openPath(path)} onClick={() => around.openPath?.(path)} />
      )}
    </span>
  );
  const retryWithError = () => void edit(chat, session, item, words.errorNote(call.title, output.slice(-2000)));

  return (
    <Fold
      class={isCard ? "call call-card" : "call aside"}
      head={head}
      beside={beside}
      open={isCard || call.name === "ask"}
    >
      {(command || failed || plan || output || patches.length + call.images.length > 0) && (
        <>
          {isLong && <Code text={spelledOut(command)} language="bash" />}
          {plan && <Markdown text={plan} />}
          <Patches chat={chat} session={session} id={item.id} call={call} pending={false} />
          {output && <Output text={output} fromEnd={command !== undefined} />}
          {call.images.map((block) => (
            <Zoomable block={block} alt={call.title} />
          ))}
          {isRunning && <Running chat={chat} session={session} call={call} />}
          {failed && !session.isBusy && (
            <div class="call-foot small">
              <button type="button" class="button" onClick={retryWithError}>
                {words.retryWithError}
              </button>
            </div>
          )}
        </>
      )}
    </Fold>
  );
}
