// Generated from protocol/types by the build target `references`.

export interface AddChannelResult {
  needed: string[];
  made: Record<string, string>;
}

export interface AddMemoryResult {
  id: number;
}

export interface AddScheduleResult {
  schedule: ScheduleInfo;
}

export interface BackupResult {
  bytes: number;
}

export interface BatchProgress {
  tally: BatchTally;
  result: unknown;
  notice?: string;
}

export interface BatchTally {
  total: number;
  done: number;
  failed: number;
  earlier: number;
  refused: number;
  usage: Usage;
}

export interface Belongings {
  folder: string;
  sessions: number;
  notes: number;
}

export interface BranchInfo {
  id: number;
  name: string;
  firstLine: string;
  parent: number;
  from: number;
  messages: number;
  current: boolean;
  deleted: boolean;
}

export interface ChangedFile {
  id: string;
  path: string;
  oldMode?: string;
  newMode?: string;
  turns: number[];
  hunks: ChangedHunk[];
  hidden?: string;
  uncertain?: string;
  conflict?: string;
}

export interface ChangedHunk {
  id: string;
  line: number;
  text: string;
}

export interface ChangedSession {
  sessionId: string;
  title: string;
}

export interface ChangedTurn {
  turn: number;
  prompt: string;
  pending: number;
  kept: number;
  undone: number;
}

export interface ChannelStatus {
  name: string;
  kind: string;
  folder: string;
  mode: string;
  state: string;
  address?: string;
  problems: string[];
  stranger?: string;
}

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

export interface CheckCommandResult {
  verdict: string;
  cause: string;
  why: string;
  sandbox: string;
  flags: string;
}

export interface CheckModelsResult {
  verdicts: ModelVerdict[];
}

export interface CollectResult {
  expired: Expired[];
  unusedSessions: number;
  unusedBlobs: number;
  storeBytes: number;
  undoBytes: number;
}

export interface CompleteFilesResult {
  matches: FileMatch[];
}

export interface ContextPart {
  name: string;
  tokens: number;
}

export interface DaemonStatusResult {
  pid: number;
  version: string;
  socket: string;
  running: number;
}

export interface DaemonUpgraded {
  version: string;
}

export interface DoctorResult {
  checks: Check[];
}

export interface Expired {
  sessionId: string;
  title: string;
}

export interface ExportResult {
  text?: string;
  losses: string[];
}

export interface ExtensionInfo {
  name: string;
  description: string;
  scope: string;
  file?: string;
  aliases: string[];
}

export interface FileMatch {
  path: string;
  mention: string;
}

export interface FileRemark {
  path: string;
  reason: string;
}

export interface FilesChanged {
  paths: string[];
}

export interface FindChangesResult {
  sessions: ChangedSession[];
}

export interface FolderEntry {
  name: string;
  folder: boolean;
}

export interface GatewayStatusResult {
  on: boolean;
  channels: ChannelStatus[];
}

export interface GoalChanged {
  text: string;
}

export interface HistoryMessage {
  seq: number;
  updates: unknown[];
  ended?: TurnEnd;
}

export interface HistoryResult {
  messages: HistoryMessage[];
  before?: number;
  last: number;
}

export interface Hit {
  sessionId: string;
  title: string;
  cwd: string;
  seq: number;
  kind: HitKind;
  time: number;
  snippet: string[];
}

export interface ImportResult {
  sessionId: string;
}

export interface JobInfo {
  sessionId: string;
  id: number;
  command: string;
  confined: boolean;
}

export interface KeepChangesResult {
  files: number;
}

export interface KeyChange {
  address: string;
  file?: string;
  warnings: string[];
}

export interface KeyInfo {
  provider: string;
  source: string;
  address: string;
  unused?: string;
}

export interface LineChanged {
  branch: number;
  replays: boolean;
}

export interface ListBranchesResult {
  branches: BranchInfo[];
}

export interface ListChangesResult {
  cwd: string;
  turns: ChangedTurn[];
  skipped: FileRemark[];
}

export interface ListFolderResult {
  entries: FolderEntry[];
}

export interface ListJobsResult {
  jobs: JobInfo[];
}

export interface ListKeysResult {
  keys: KeyInfo[];
  providers: string[];
}

export interface ListLostFoldersResult {
  folders: Belongings[];
}

export interface ListMcpServersResult {
  servers: McpServerInfo[];
  text: string;
}

export interface ListMemoryResult {
  project: string;
  notes: MemoryNote[];
}

export interface ListModelsResult {
  models: ModelInfo[];
  left_out: number;
  problems: string[];
  addresses: Record<string, string>;
  must_choose: boolean;
}

export interface ListPluginsResult {
  plugins: PluginInfo[];
}

export interface ListRulesResult {
  rules: RuleInfo[];
}

export interface ListScheduleRunsResult {
  runs: ScheduleRun[];
}

export interface ListSchedulesResult {
  schedules: ScheduleInfo[];
}

export interface ListSessionsResult {
  sessions: SessionInfo[];
  nextCursor?: string;
}

export interface ListSkillsResult {
  skills: ExtensionInfo[];
  commands: ExtensionInfo[];
  agents: ExtensionInfo[];
  problems: string[];
}

export interface ListStarsResult {
  stars: Star[];
}

export interface ListToolsResult {
  tools: ToolInfo[];
}

export interface McpItem {
  name: string;
  description: string;
}

export interface McpServerInfo {
  name: string;
  target: string;
  source: string;
  state: McpState;
  revision: string;
  tools: McpItem[];
  prompts: McpItem[];
  problems: string[];
}

export interface MemoryNote {
  id: number;
  user: boolean;
  time: number;
  text: string;
}

export interface ModelInfo {
  name: string;
  context?: number;
  largest_context?: number;
  input_price?: number;
  output_price?: number;
  abilities: string[];
  is_default: boolean;
  note?: string;
}

export interface ModelVerdict {
  model: string;
  answers: boolean;
  calls_tools: boolean;
  seconds: number;
  cost?: number;
  problem?: string;
}

export interface Omit {
  sessionId: string;
  messageId: string;
  leftOut: boolean;
}

export interface OpenSession {
  target: string;
  cwd: string;
  title: string;
}

export interface Pins {
  paths: string[];
}

export interface PluginInfo {
  name: string;
  version: string;
  description: string;
  source: string;
  parts: string[];
  digest: string;
}

export interface ProjectTrustResult {
  state: string;
  settings: string[];
  digest: string;
}

export interface PullProgress {
  status: string;
  done: number;
  total: number;
}

export interface QueueChanged {
  messages: QueuedMessage[];
}

export interface QueuedMessage {
  messageId: string;
  text: string;
  steer: boolean;
  held?: string;
}

export interface ReadJobResult {
  id: number;
  text: string;
  next: number;
  running: boolean;
  state: string;
  secret: boolean;
}

export interface RefreshModelsResult {
  models: number;
  providers: number;
  problems: string[];
}

export interface ReloadFiles {
  paths: string[];
}

export interface ReplaceBufferResult {
  applied: boolean;
}

export interface ReportUsageResult {
  rows: UsageRow[];
  leftOut: number;
  total: UsageRow;
}

export interface RevertResult {
  found: boolean;
  stopped: boolean;
  applied: boolean;
  cwd: string;
  turn?: number;
  prompt?: string;
  files: RevertedFile[];
  conflicts: FileRemark[];
  uncertain: FileRemark[];
  uncovered: FileRemark[];
}

export interface RevertedFile {
  path: string;
  action: FileAction;
}

export interface ReviewChangesResult {
  cwd: string;
  files: ChangedFile[];
  uncovered: FileRemark[];
}

export interface RuleInfo {
  list: string;
  rule: string;
  file: string;
  active: boolean;
  problem?: string;
}

export interface RunBatchResult {
  tally: BatchTally;
}

export interface RunScheduleResult {
  sessionId: string;
}

export interface ScheduleInfo {
  id: number;
  when: string;
  zone: string;
  cwd: string;
  prompt: string;
  settings: Record<string, string>;
  next: string[];
  last?: ScheduleRun;
}

export interface ScheduleRun {
  schedule: number;
  due: string;
  sessionId?: string;
  state: string;
  seconds: number;
  remark: string;
}

export interface SearchResult {
  hits: Hit[];
}

export interface ServeWebResult {
  url: string;
  port: number;
  token: string;
}

export interface SessionChanged {
  sessionId: string;
  cwd: string;
  title?: string;
  updatedAt: string;
  _meta?: { tenon?: SessionStatus };
}

export interface SessionInfo {
  sessionId: string;
  cwd: string;
  title?: string;
  updatedAt: string;
  _meta?: { tenon?: SessionStatus };
}

export interface SessionStatus {
  state: string;
  seconds: number;
  lastLine: string;
  clients: number;
}

export interface SetMcpServerResult {
  file: string;
  warnings: string[];
}

export interface SettingsText {
  text: string;
  withheld: string[];
}

export interface ShowContextResult {
  used: number;
  size: number;
  parts: ContextPart[];
  summary?: string;
}

export interface Star {
  sessionId: string;
  title: string;
  messageId: string;
  seq: number;
  time: number;
  text: string;
}

export interface Starred {
  messageId: string;
  starred: boolean;
}

export interface StopSessionResult {
  wasRunning: boolean;
  withdrawn: string[];
}

export interface ToolInfo {
  name: string;
  description: string;
  schema: unknown;
}

export interface TurnEnd {
  stop: Stop;
  error?: string;
  usage: Usage;
  output?: string;
}

export interface Usage {
  input: number;
  cached: number;
  cache_write: number;
  output: number;
  cost: number;
  unpriced: number;
}

export interface UsageRow {
  name: string;
  title?: string;
  replies: number;
  usage: Usage;
  activeSeconds: number;
}

export interface ViewFileResult {
  text?: string;
  hidden?: string;
}

export interface WebInfoResult {
  cwd: string;
}

export type ExportFormat = "markdown" | "html" | "json";

export type FileAction = "change" | "create" | "remove";

export type HitKind = "title" | "user" | "assistant" | "result" | "compaction";

export type IfConflict = "stop" | "keep" | "overwrite";

export type IfUncertain = "stop" | "include" | "leave";

export type McpScope = "local" | "project" | "user";

export type McpState = "ready" | "starting" | "needs_login" | "failed" | "disabled";

export type Severity = "error" | "warning" | "info" | "hint";

export type Stop = "end" | "tool_calls" | "length" | "refusal" | "limit" | "cancelled" | "error";

export type TodoStatus = "pending" | "in_progress" | "completed";

export type UsageBy = "day" | "model" | "session" | "turn";

export interface Methods {
  "$/cancel_request": {
    params: { requestId?: unknown };
    result: unknown;
  };
  "_tenon/auth/list": {
    params: object;
    result: ListKeysResult;
  };
  "_tenon/auth/login": {
    params: { provider: string; key?: string };
    result: KeyChange;
  };
  "_tenon/auth/logout": {
    params: { provider: string };
    result: KeyChange;
  };
  "_tenon/backup": {
    params: { path: string };
    result: BackupResult;
  };
  "_tenon/batch/run": {
    params: { cwd: string; file?: string; prompt?: string; settings?: Record<string, string>; outputSchema?: unknown; concurrency?: number; shard?: number; shards?: number; fresh?: boolean; resume?: boolean };
    result: RunBatchResult;
  };
  "_tenon/branches/edit": {
    params: { sessionId: string; id?: number; label?: string; deleted?: boolean };
    result: unknown;
  };
  "_tenon/branches/list": {
    params: { sessionId: string };
    result: ListBranchesResult;
  };
  "_tenon/branches/switch": {
    params: { sessionId: string; id?: number; restoreFiles?: boolean };
    result: unknown;
  };
  "_tenon/changes/find": {
    params: { cwd: string; undone?: boolean };
    result: FindChangesResult;
  };
  "_tenon/changes/keep": {
    params: { sessionId: string; turn?: number; paths?: string[]; ids?: string[] };
    result: KeepChangesResult;
  };
  "_tenon/changes/list": {
    params: { sessionId: string };
    result: ListChangesResult;
  };
  "_tenon/changes/redo": {
    params: { sessionId: string; turn?: number; paths?: string[]; ids?: string[]; all?: boolean; andLater?: boolean; dryRun?: boolean; uncertain?: IfUncertain; conflicts?: IfConflict };
    result: RevertResult;
  };
  "_tenon/changes/review": {
    params: { sessionId: string; turn?: number; paths?: string[]; ids?: string[]; undone?: boolean };
    result: ReviewChangesResult;
  };
  "_tenon/changes/undo": {
    params: { sessionId: string; turn?: number; paths?: string[]; ids?: string[]; all?: boolean; andLater?: boolean; dryRun?: boolean; uncertain?: IfUncertain; conflicts?: IfConflict };
    result: RevertResult;
  };
  "_tenon/commands/refresh": {
    params: { sessionId: string };
    result: unknown;
  };
  "_tenon/config/export": {
    params: object;
    result: SettingsText;
  };
  "_tenon/config/get": {
    params: { cwd: string; key?: string; profile?: string };
    result: SettingsText;
  };
  "_tenon/config/import": {
    params: { text: string };
    result: SettingsText;
  };
  "_tenon/config/schema": {
    params: object;
    result: SettingsText;
  };
  "_tenon/config/set": {
    params: { key: string; value?: string; profile?: string; project?: string };
    result: unknown;
  };
  "_tenon/daemon/status": {
    params: object;
    result: DaemonStatusResult;
  };
  "_tenon/daemon/stop": {
    params: object;
    result: unknown;
  };
  "_tenon/detach": {
    params: { sessionId: string };
    result: unknown;
  };
  "_tenon/doctor": {
    params: { cwd: string };
    result: DoctorResult;
  };
  "_tenon/editor/buffer": {
    params: { path: string; unsaved?: boolean; text?: string };
    result: unknown;
  };
  "_tenon/editor/diagnostics": {
    params: { path: string; diagnostics?: { line?: number; severity: Severity; message: string }[] };
    result: unknown;
  };
  "_tenon/editor/replace": {
    params: { path: string; oldText: string; newText: string };
    result: ReplaceBufferResult;
  };
  "_tenon/editor/saved": {
    params: { path: string };
    result: unknown;
  };
  "_tenon/editor/view": {
    params: { openFiles?: string[]; activeFile?: string; selection?: { path: string; startLine?: number; endLine?: number; text: string } };
    result: unknown;
  };
  "_tenon/export": {
    params: { sessionId: string; format: ExportFormat; path?: string };
    result: ExportResult;
  };
  "_tenon/files/complete": {
    params: { cwd: string; query: string; limit?: number };
    result: CompleteFilesResult;
  };
  "_tenon/files/list": {
    params: { cwd: string; path: string };
    result: ListFolderResult;
  };
  "_tenon/files/read": {
    params: { cwd: string; path: string };
    result: ViewFileResult;
  };
  "_tenon/folders/lost": {
    params: object;
    result: ListLostFoldersResult;
  };
  "_tenon/folders/move": {
    params: { from: string; to: string; force?: boolean };
    result: Belongings;
  };
  "_tenon/gateway/add": {
    params: { channel: string; cwd: string; settings?: unknown; tokens?: string[]; newTokens?: boolean };
    result: AddChannelResult;
  };
  "_tenon/gateway/remove": {
    params: { channel: string };
    result: unknown;
  };
  "_tenon/gateway/status": {
    params: object;
    result: GatewayStatusResult;
  };
  "_tenon/gateway/switch": {
    params: { on?: boolean };
    result: GatewayStatusResult;
  };
  "_tenon/gc": {
    params: { dryRun?: boolean };
    result: CollectResult;
  };
  "_tenon/goal/set": {
    params: { sessionId: string; text: string };
    result: unknown;
  };
  "_tenon/hello": {
    params: { env?: Record<string, string>; envBase64?: Record<string, string>; umask?: number; version?: string; daemon?: string };
    result: unknown;
  };
  "_tenon/history": {
    params: { sessionId: string; before?: number; limit?: number; onlyPrompts?: boolean };
    result: HistoryResult;
  };
  "_tenon/import": {
    params: { path: string; cwd: string };
    result: ImportResult;
  };
  "_tenon/jobs/background": {
    params: { sessionId: string };
    result: unknown;
  };
  "_tenon/jobs/input": {
    params: { sessionId: string; id?: number; text: string };
    result: unknown;
  };
  "_tenon/jobs/list": {
    params: object;
    result: ListJobsResult;
  };
  "_tenon/jobs/output": {
    params: { sessionId: string; id?: number; from?: number; wait?: boolean };
    result: ReadJobResult;
  };
  "_tenon/jobs/stop": {
    params: { sessionId: string; id?: number };
    result: unknown;
  };
  "_tenon/mcp/list": {
    params: { cwd: string; server?: string };
    result: ListMcpServersResult;
  };
  "_tenon/mcp/login": {
    params: { cwd: string; server: string };
    result: unknown;
  };
  "_tenon/mcp/logout": {
    params: { cwd: string; server: string };
    result: unknown;
  };
  "_tenon/mcp/set": {
    params: { cwd: string; server: string; scope?: McpScope; entry?: unknown };
    result: SetMcpServerResult;
  };
  "_tenon/mcp/visit": {
    params: { url: string };
    result: unknown;
  };
  "_tenon/memory/add": {
    params: { cwd: string; text: string; user?: boolean };
    result: AddMemoryResult;
  };
  "_tenon/memory/delete": {
    params: { cwd: string; id?: number };
    result: unknown;
  };
  "_tenon/memory/edit": {
    params: { cwd: string; id?: number; text: string };
    result: unknown;
  };
  "_tenon/memory/list": {
    params: { cwd: string; query?: string; regex?: boolean };
    result: ListMemoryResult;
  };
  "_tenon/models/check": {
    params: { names?: string[]; all?: boolean };
    result: CheckModelsResult;
  };
  "_tenon/models/list": {
    params: { provider?: string; all?: boolean };
    result: ListModelsResult;
  };
  "_tenon/models/pull": {
    params: { model: string };
    result: unknown;
  };
  "_tenon/models/refresh": {
    params: object;
    result: RefreshModelsResult;
  };
  "_tenon/models/remove": {
    params: { model: string };
    result: unknown;
  };
  "_tenon/omit": {
    params: { sessionId: string; messageId: string; leftOut?: boolean };
    result: unknown;
  };
  "_tenon/permissions/add": {
    params: { cwd: string; list: string; rules?: string[]; everywhere?: boolean };
    result: unknown;
  };
  "_tenon/permissions/check": {
    params: { cwd: string; command: string; settings?: Record<string, string> };
    result: CheckCommandResult;
  };
  "_tenon/permissions/list": {
    params: { cwd: string };
    result: ListRulesResult;
  };
  "_tenon/permissions/remove": {
    params: { cwd: string; rule: string; list?: string };
    result: unknown;
  };
  "_tenon/pins/add": {
    params: { sessionId: string; path: string };
    result: Pins;
  };
  "_tenon/pins/list": {
    params: { sessionId: string };
    result: Pins;
  };
  "_tenon/pins/remove": {
    params: { sessionId: string; path?: string };
    result: Pins;
  };
  "_tenon/plugins/add": {
    params: { cwd: string; source: string; preview?: boolean; digest?: string };
    result: PluginInfo;
  };
  "_tenon/plugins/list": {
    params: object;
    result: ListPluginsResult;
  };
  "_tenon/plugins/remove": {
    params: { plugin: string };
    result: unknown;
  };
  "_tenon/queue/edit": {
    params: { sessionId: string; messageId: string; text?: string; steer?: boolean; position?: number };
    result: unknown;
  };
  "_tenon/queue/remove": {
    params: { sessionId: string; messageId: string };
    result: unknown;
  };
  "_tenon/queue/send": {
    params: { sessionId: string };
    result: unknown;
  };
  "_tenon/schedules/add": {
    params: { cwd: string; when: string; prompt: string; zone?: string; settings?: Record<string, string> };
    result: AddScheduleResult;
  };
  "_tenon/schedules/list": {
    params: object;
    result: ListSchedulesResult;
  };
  "_tenon/schedules/pause": {
    params: { id?: number; paused?: boolean };
    result: unknown;
  };
  "_tenon/schedules/remove": {
    params: { id?: number };
    result: unknown;
  };
  "_tenon/schedules/run": {
    params: { id?: number };
    result: RunScheduleResult;
  };
  "_tenon/schedules/runs": {
    params: { id?: number };
    result: ListScheduleRunsResult;
  };
  "_tenon/search": {
    params: { query: string; cwd?: string; sessionId?: string; limit?: number };
    result: SearchResult;
  };
  "_tenon/sessions/watch": {
    params: object;
    result: unknown;
  };
  "_tenon/skills/list": {
    params: { cwd: string };
    result: ListSkillsResult;
  };
  "_tenon/stars/list": {
    params: { sessionId?: string };
    result: ListStarsResult;
  };
  "_tenon/stars/set": {
    params: { sessionId: string; messageId?: string; starred?: boolean };
    result: Starred;
  };
  "_tenon/stop": {
    params: { sessionId: string };
    result: StopSessionResult;
  };
  "_tenon/todos/set": {
    params: { sessionId: string; todos?: { content: string; status: TodoStatus }[] };
    result: unknown;
  };
  "_tenon/tools/list": {
    params: { cwd: string; agent?: string };
    result: ListToolsResult;
  };
  "_tenon/trust": {
    params: { cwd: string; trust?: boolean; digest?: string };
    result: ProjectTrustResult;
  };
  "_tenon/typing": {
    params: { sessionId: string };
    result: unknown;
  };
  "_tenon/usage": {
    params: { by: UsageBy; days?: { date: string; start?: number }[]; sessionId?: string; limit?: number };
    result: ReportUsageResult;
  };
  "_tenon/web/info": {
    params: object;
    result: WebInfoResult;
  };
  "_tenon/web/serve": {
    params: { cwd: string; port?: number; token?: string };
    result: ServeWebResult;
  };
  "_tenon/window": {
    params: { sessionId: string };
    result: ShowContextResult;
  };
  "initialize": {
    params: { protocolVersion?: number; info?: unknown; capabilities?: unknown; clientCapabilities?: unknown };
    result: unknown;
  };
  "session/cancel": {
    params: { sessionId: string };
    result: unknown;
  };
  "session/close": {
    params: { sessionId: string };
    result: unknown;
  };
  "session/delete": {
    params: { sessionId: string };
    result: unknown;
  };
  "session/fork": {
    params: { sessionId: string; _meta?: { tenon?: { at?: string } } };
    result: unknown;
  };
  "session/list": {
    params: { cwd?: string; cursor?: string };
    result: ListSessionsResult;
  };
  "session/load": {
    params: { sessionId: string; cwd?: string };
    result: unknown;
  };
  "session/new": {
    params: { cwd: string; _meta?: { tenon?: Record<string, string> } };
    result: unknown;
  };
  "session/prompt": {
    params: { sessionId: string; prompt?: unknown[]; idempotencyKey?: string; _meta?: { tenon?: { unattended?: boolean; outputSchema?: unknown; settings?: Record<string, string>; steer?: boolean; background?: boolean; replaces?: string; restoreFiles?: boolean } } };
    result: unknown;
  };
  "session/resume": {
    params: { sessionId: string; cwd?: string; replayFrom?: { type: string; seq?: number } };
    result: unknown;
  };
  "session/set_config_option": {
    params: { sessionId: string; configId: string; value: string };
    result: unknown;
  };
  "session/set_mode": {
    params: { sessionId: string; modeId: string };
    result: unknown;
  };
  "session/set_title": {
    params: { sessionId: string; title: string };
    result: unknown;
  };
}

// Those about one session also have its `sessionId`.
export interface Events {
  "_tenon/batch/progress": BatchProgress;
  "_tenon/batch/read": object;
  "_tenon/changes/updated": object;
  "_tenon/daemon/upgraded": DaemonUpgraded;
  "_tenon/editor/changed": ReloadFiles;
  "_tenon/files/changed": FilesChanged;
  "_tenon/goal": GoalChanged;
  "_tenon/line": LineChanged;
  "_tenon/models/progress": PullProgress;
  "_tenon/models/verdict": ModelVerdict;
  "_tenon/omit": Omit;
  "_tenon/open": OpenSession;
  "_tenon/pins/changed": Pins;
  "_tenon/queue": QueueChanged;
  "_tenon/sessions/changed": SessionChanged;
  "_tenon/sessions/deleted": object;
  "_tenon/starred": Starred;
}
