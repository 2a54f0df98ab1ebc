// The part of ACP v2 that tenon speaks, joined with its own methods.
import type * as acp from "@agentclientprotocol/sdk/experimental/v2";

import type * as tenon from "./protocol";

/** A union without the members that ACP leaves open for later versions, so that it can be narrowed. */
export type Known<Union, Tag extends keyof Union> = Union extends unknown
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
  category?: string;
  currentValue: string;
  options: { value: string; name: string; description?: string }[];
}

export interface SlashCommand {
  name: string;
  description: string;
  input?: { hint: string };
}

export interface SessionInfo {
  sessionId: string;
  cwd: string;
  title?: string;
  updatedAt: string;
  _meta?: { tenon?: { state: string; seconds: number; lastLine: string } };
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
  "session/list": Method<{ cwd?: string; cursor?: string }, { sessions: SessionInfo[]; nextCursor?: string }>;
  "session/prompt": Method<
    InSession & { prompt: ContentBlock[]; idempotencyKey?: string } & Ours<PromptOptions>,
    { messageId: string } & Ours<{ answer?: string }>
  >;
  "session/set_config_option": Method<InSession & { configId: string; value: string }, Opened>;
  "session/set_title": Method<InSession & { title: string }>;
  "session/cancel": Method<InSession>;
  "session/close": Method<InSession>;
  "session/delete": Method<InSession>;
}

interface AcpEvents {
  "session/update": InSession & { update: Update } & Ours<{ seq?: number }>;
  "_tenon/sessions/changed": SessionInfo;
}

export type Methods = AcpMethods & Omit<tenon.Methods, keyof AcpMethods>;
export type Events = AcpEvents & Omit<tenon.Events, keyof AcpEvents>;

/** What the daemon asks of a client. */
export interface Requests {
  "session/request_permission": Method<
    PermissionRequest,
    { outcome: { outcome: "selected"; optionId: string } | { outcome: "cancelled" } } & Ours<{ text?: string }>
  >;
  "elicitation/create": Method<
    InSession & { message: string; toolCallId?: string },
    { action: "accept"; content: { answer: string } } | { action: "decline" | "cancel" }
  >;
  "_tenon/editor/replace": Method<{ path: string; oldText: string; newText: string }, { applied: boolean }>;
}
