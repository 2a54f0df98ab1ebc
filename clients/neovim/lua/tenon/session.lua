-- The one session that Neovim is attached to. It emits "redraw" when its transcript changes, and "standing" when the
-- rest does.
local Transcript = require("tenon.transcript")
local config = require("tenon.config")
local events = require("tenon.events")
local link = require("tenon.link")
local remote = require("tenon.remote")
local task = require("tenon.task")

local page_size = 50

---@class tenon.Option
---@field configId string
---@field name string
---@field currentValue string
---@field options {value: string, description?: string}[]

---@class tenon.Queued
---@field messageId string
---@field text string
---@field steer boolean
---@field held? string

---@class tenon.Session
---@field id? string
---@field cwd string
---@field title? string
---@field goal? string
---@field state "idle"|"running"|"requires_action"
---@field busy_since? integer In the loop's milliseconds.
---@field is_compacting? boolean
---@field transcript tenon.Transcript
---@field before? integer Where the page of earlier messages ends, if there is one.
---@field resume_at integer The log's entry from which to replay.
---@field options tenon.Option[]
---@field commands {name: string, description: string, input?: {hint: string}}[]
---@field todos {content: string, status: string}[]
---@field queue tenon.Queued[]
---@field usage? {used: integer, size: integer, cost?: {amount: number}}

local M = {}

---@param id? string
---@param cwd string
---@return tenon.Session
local function blank(id, cwd)
  local session = { id = id, cwd = cwd, state = "idle", resume_at = 1, transcript = Transcript.new() }
  return vim.tbl_extend("error", session, { options = {}, commands = {}, todos = {}, queue = {} })
end

M.now = blank(nil, vim.fn.getcwd())

---On another machine, it connects first.
---@return string
function M.editor_folder()
  if config.get("host") then
    if not remote.folder then
      link.open()
    end
    return assert(remote.folder)
  end
  return vim.uv.fs_realpath(vim.fn.getcwd()) or vim.fn.getcwd()
end

---@param id? string
---@param cwd string
local function start_over(id, cwd)
  if M.now.id and M.now.id ~= id then
    link.notify("_tenon/detach", { sessionId = M.now.id })
  end
  local last = M.now
  M.now = blank(id, cwd)
  if id and id == last.id then -- It is only another branch.
    M.now.state, M.now.busy_since, M.now.options = last.state, last.busy_since, last.options
  end
  events.announce("Session", { id = id, cwd = cwd })
  events.emit("standing")
end

---@param name string
---@return tenon.Option?
function M.option(name)
  return vim.iter(M.now.options):find(function(option)
    return option.configId == name
  end)
end

---@param name string
---@return string?
function M.value(name)
  return (M.option(name) or {}).currentValue
end

---@param message string
---@param highlight? string
function M.note(message, highlight)
  M.now.transcript:note(message, highlight)
  events.emit("redraw")
end

---@async
local function resume()
  local session = M.now
  local from = { type = "_tenon/seq", seq = session.resume_at }
  local ok, result = pcall(link.call, "session/resume", { sessionId = session.id, replayFrom = from })
  if ok then
    session.options = result.configOptions
    events.emit("attached")
    events.emit("standing")
  elseif result.code == link.codes.not_found and session == M.now then
    session.id = nil -- The daemon keeps no session that had no prompt.
  elseif result.code ~= link.codes.lost then
    error(result)
  end
end

---The new one has the mode and model of the last.
---@async
function M.create()
  local cwd, settings = M.editor_folder(), vim.empty_dict()
  for _, option in ipairs(M.now.cwd == cwd and M.now.options or {}) do
    settings[option.configId] = option.currentValue
  end
  local made = link.call("session/new", { cwd = cwd, _meta = { tenon = settings } })
  start_over(made.sessionId, cwd)
  M.now.options = made.configOptions
  events.emit("attached")
end

---@async
---@param id string
---@param cwd string
function M.open(id, cwd)
  local page = link.call("_tenon/history", { sessionId = id, limit = page_size })
  start_over(id, cwd)
  M.now.transcript:prepend(page.messages)
  M.now.before, M.now.resume_at = page.before, page.last + 1
  resume()
end

M.load_earlier = task.one_at_a_time(function()
  local session = M.now
  if session.before then
    local page = link.call("_tenon/history", { sessionId = session.id, before = session.before, limit = page_size })
    session.before = page.before
    session.transcript:prepend(page.messages)
    events.emit("redraw")
  end
end)

---@param info table As in `session/list`.
---@return boolean
function M.is_at_work(info)
  local state = vim.tbl_get(info, "_meta", "tenon", "state")
  return state == "running" or state == "needs_you"
end

---@param info table As in `session/list`.
---@return boolean has_a_message
function M.is_begun(info)
  return info.title ~= nil
end

---Runs what leads to another session. Requests that follow wait for it, so that none goes to the one being left.
M.change = task.one_at_a_time(function(work, ...)
  work(...)
end)

---@async
local function join_or_create()
  if M.now.id and not link.is_up() then
    link.call("_tenon/daemon/status") -- By its answer, we know whether the session is still there.
  end
  if M.now.id then
    return
  end
  local at_work = vim.iter(link.call("session/list", { cwd = M.editor_folder() }).sessions):find(M.is_at_work)
  if at_work then
    M.open(at_work.sessionId, at_work.cwd)
  else
    M.create()
  end
end

---If there is no session yet, attaches to the one at work in this folder, or else makes one.
---@async
function M.ensure()
  M.change(join_or_create)
end

---A request about this session.
---@async
---@param method string
---@param params? table
---@return any
function M.call(method, params)
  M.ensure()
  return link.call(method, vim.tbl_extend("error", { sessionId = M.now.id }, params or {}))
end

---Listens to a notification, where it is about this session.
---@param method string
---@param listener fun(params: table, id: any)
function M.on(method, listener)
  events.on(method, function(params, id)
    if params.sessionId == M.now.id then
      listener(params, id)
    end
  end)
end

---@param update table
local function set_state(update)
  local session = M.now
  local was_idle = session.state == "idle"
  session.state = update.state
  if was_idle and update.state ~= "idle" then
    session.busy_since = vim.uv.now()
    events.announce("TurnStart", { id = session.id })
  elseif not was_idle and update.state == "idle" then
    local ended = vim.tbl_get(update, "_meta", "tenon") or {}
    session.is_compacting = false
    events.announce("TurnEnd", { id = session.id, stop = ended.stop, error = ended.error })
  end
end

---@param update table
---@return boolean is_about_standing
local function stand(update)
  local session, name = M.now, update.sessionUpdate
  if name == "state_update" then
    set_state(update)
  elseif name == "usage_update" then
    session.usage = update
  elseif name == "config_option_update" then
    session.options = update.configOptions
  elseif name == "session_info_update" then
    session.title = update.title
  elseif name == "plan_update" then
    session.todos = update.plan.entries
  elseif name == "available_commands_update" then
    session.commands = update.availableCommands
  elseif name == "compaction_update" then
    session.is_compacting = update.status == "in_progress"
  else
    return false
  end
  return true
end

M.on("session/update", function(params)
  local seq = vim.tbl_get(params, "_meta", "tenon", "seq")
  M.now.resume_at = math.max(M.now.resume_at, seq or 0)
  M.now.transcript:update(params.update, not seq)
  events.emit(stand(params.update) and "standing" or "redraw")
end)

M.on("_tenon/queue", function(params)
  M.now.queue = params.messages
  events.emit("standing")
end)

M.on("_tenon/goal", function(params)
  M.now.goal = params.text
  events.emit("standing")
end)

M.on("_tenon/line", function(params)
  if params.replays then
    start_over(M.now.id, M.now.cwd)
  else
    task.run(M.open, M.now.id, M.now.cwd)
  end
end)

M.on("_tenon/open", function(params)
  task.run(M.open, params.target, params.cwd)
end)

M.on("_tenon/sessions/deleted", function()
  M.now.id = nil
  start_over(nil, M.now.cwd)
  M.note("The session was deleted.", "TenonWarning")
end)

events.on("connected", function()
  link.notify("_tenon/sessions/watch", vim.empty_dict()) -- To hear of a deletion.
  if M.now.id then
    M.now.queue = {} -- An empty one is not announced.
    task.run(resume)
  end
end)

events.on("lost", function()
  if config.get("host") then
    M.now.state = "idle"
    M.note("The connection was lost. The session runs on, and tenon keeps trying.", "TenonWarning")
  elseif M.now.state ~= "idle" then
    set_state({ state = "idle", _meta = { tenon = { stop = "error", error = "the daemon stopped" } } })
    M.note("The daemon stopped in the middle of the turn. The session is saved.", "TenonWarning")
    task.run(link.open)
  end
  events.emit("standing")
end)

return M
