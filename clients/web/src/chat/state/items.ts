// What a conversation is made of. An item is never changed, only replaced.
import type { CallContent, ContentBlock, ToolCall, TurnEnd } from "../../acp";

export interface Call {
  name?: string | null;
  title: string;
  kind: string;
  status: string;
  path?: string;
  command?: string;
  takesInput: boolean;
  /** The plan that it presents. */
  plan?: string;
  output: string;
  patches: { path: string; patch: string }[];
  images: ContentBlock[];
}

export type Body =
  | { type: "user"; blocks: ContentBlock[] }
  | { type: "reply" | "thought"; text: string }
  | { type: "call"; call: Call }
  | { type: "compaction"; status: string; text: string }
  | { type: "end"; end: TurnEnd }
  // These two are in no log.
  | { type: "answer"; command: string; text: string }
  | { type: "note"; text: string; tone: "dim" | "warning" | "bad"; action?: { label: string; run: () => void } };

/** `seq` is its entry in the log or, for what came live, the last entry before it. */
export type Item = Body & { id: string; seq: number };
export type ItemOf<Type extends Item["type"]> = Item & { type: Type };

export const textIn = (blocks: unknown) =>
  ((blocks ?? []) as ContentBlock[]).flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

/** The daemon keeps attached text and links as text blocks of these forms. */
export function attachmentIn(block: ContentBlock): { uri: string; text?: string } | undefined {
  if (block.type !== "text") return undefined;
  const [, uri, text] =
    /^<attached uri="(.*)">\n([^]*)\n<\/attached>$/.exec(block.text) ??
    /^\[[^\]\n]*\]\((file:\/\/\S+)\)$/.exec(block.text) ??
    [];
  return uri === undefined ? undefined : { uri, text };
}

export const isTyped = (block: ContentBlock) => block.type === "text" && !attachmentIn(block);
export const typedIn = (blocks: ContentBlock[]) => textIn(blocks.filter(isTyped));
export const isOver = (call: Call) => call.status !== "pending" && call.status !== "in_progress";

const noCall: Call = {
  title: "",
  kind: "other",
  status: "pending",
  takesInput: false,
  output: "",
  patches: [],
  images: [],
};

export function updatedCall(update: ToolCall, before = noCall): Call {
  const call = { ...before, status: update.status ?? before.status };
  if (update.title) {
    const input = (update.rawInput ?? {}) as Record<string, unknown>;
    call.name = update.name;
    call.title = update.title;
    call.kind = update.kind ?? "other";
    call.path = update.locations?.[0]?.path;
    call.takesInput = Boolean(input.terminal ?? input.background);
    if (call.kind === "execute" && typeof input.command === "string") call.command = input.command.trim();
    if (call.kind === "switch_mode" && typeof input.plan === "string") call.plan = input.plan;
  }
  if (update.content) {
    const content = update.content as CallContent[];
    const blocks = content.flatMap((part) => (part.type === "content" ? [part.content as ContentBlock] : []));
    call.output = textIn(blocks);
    call.images = blocks.filter((block) => block.type === "image");
    call.patches = content.flatMap((part) =>
      part.type === "diff" ? [{ path: part.changes[0]?.path as string, patch: part.patch?.text ?? "" }] : [],
    );
  }
  return call;
}
