// The part of ACP v2 that tenon speaks, joined with its own methods.
import type * as acp from "@agentclientprotocol/sdk/experimental/v2";

import type * as tenon from "./protocol";

/** A union without the members that ACP leaves open for later versions, so that it can be narrowed. */
type Known<Union, Tag extends keyof Union> = Union extends unknown
  ? "_other" extends Union[Tag]
    ? never
    : Union
  : never;

export type ContentBlock = Known<acp.ContentBlock, "type">;
export type Update = Known<acp.SessionUpdate, "sessionUpdate">;
export type ToolCall = acp.ToolCallUpdate;
export type CallContent = Known<acp.ToolCallContent, "type">;

export interface Option {
  configId: string;
  name: string;
  currentValue: string;
  options: { value: string; name: string; description?: string }[];
}

export interface SlashCommand {
  name: string;
  description: string;
  input?: { hint: string };
}

export type SessionInfo = tenon.SessionInfo;

export interface Todo {
  content: string;
  status: tenon.TodoStatus;
}

export interface TurnEnd {
  stop: string;
  error?: string;
  usage?: tenon.Usage;
}

export interface PromptOptions {
  steer?: boolean;
  background?: boolean;
  unattended?: boolean;
  replaces?: string;
  restoreFiles?: boolean;
  settings?: Record<string, string>;
}

export interface PermissionRequest {
  sessionId: string;
  title: string;
  description?: string;
  subject?: { type: "tool_call"; toolCall: ToolCall };
  options: acp.PermissionOption[];
}

interface Ours<Fields> {
  _meta?: { tenon?: Fields };
}
/** tenon's own fields in a message of ACP's. */
export const ours = <Fields>(message: object) => (message as Ours<Fields>)._meta?.tenon;

interface InSession {
  sessionId: string;
}
interface Opened {
  configOptions: Option[];
}
interface Method<Params, Result = unknown> {
  params: Params;
  result: Result;
}

interface AcpMethods {
  initialize: Method<acp.InitializeRequest, acp.InitializeResponse>;
  "session/new": Method<{ cwd: string } & Ours<Record<string, string>>, Opened & InSession>;
  "session/fork": Method<InSession & Ours<{ at?: string }>, Opened & InSession>;
  "session/resume": Method<InSession & { cwd?: string; replayFrom?: { type: string; seq?: number } }, Opened>;
  "session/prompt": Method<
    InSession & { prompt: ContentBlock[]; idempotencyKey?: string } & Ours<PromptOptions>,
    { messageId: string } & Ours<{ answer?: string }>
  >;
  "session/set_config_option": Method<InSession & { configId: string; value: string }, Opened>;
}

/** The daemon adds the session's id to these. */
export type SessionEvent =
  | `_tenon/${"queue" | "goal" | "line" | "omit" | "open" | "starred"}`
  | `_tenon/${"pins/changed" | "changes/updated" | "sessions/deleted"}`;

type AcpEvents = { [Name in SessionEvent]: tenon.Events[Name] & InSession } & {
  "session/update": InSession & { update: Update } & Ours<{ seq?: number }>;
};

export type Methods = AcpMethods & Omit<tenon.Methods, keyof AcpMethods>;
export type Events = AcpEvents & Omit<tenon.Events, keyof AcpEvents>;

/** What the daemon asks of a client. */
export interface Requests {
  "session/request_permission": Method<
    PermissionRequest,
    { outcome: { outcome: "selected"; optionId: string } | { outcome: "cancelled" } } & Ours<{ text?: string }>
  >;
  "elicitation/create": Method<
    InSession & { message: string; toolCallId?: string } & Ours<{ question: string; choices: string[] }>,
    { action: "accept"; content: { answer: string } } | { action: "decline" | "cancel" }
  >;
  "_tenon/editor/replace": Method<{ path: string; oldText: string; newText: string }, { applied: boolean }>;
}
