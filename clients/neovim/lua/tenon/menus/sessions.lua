-- Going to another session, branch or message.
local Transcript = require("tenon.transcript")
local draft = require("tenon.draft")
local link = require("tenon.link")
local panel = require("tenon.view.panel")
local prompt = require("tenon.prompt")
local session = require("tenon.session")
local task = require("tenon.task")
local text = require("tenon.text")
local ui = require("tenon.ui")

local M = {}

---@async
---@param info {sessionId: string, cwd: string}
local function go_to(info)
  if info.sessionId ~= session.now.id then
    session.open(info.sessionId, info.cwd)
  end
  panel.focus()
end

---@param utc string As in 2030-01-31T12:00:00Z.
---@return string
local function age_of(utc)
  local year, month, day, hour, min = utc:match("(%d+)-(%d+)-(%d+)T(%d+):(%d+)")
  local updated = os.time({ year = year, month = month, day = day, hour = hour, min = min, isdst = false })
  local minutes = (
    os.time(os.date("!*t") --[[@as osdateparam]]) - updated
  ) / 60
  if minutes < 60 then
    return minutes < 1 and "now" or ("%dm ago"):format(minutes)
  end
  return minutes < 24 * 60 and ("%dh ago"):format(minutes / 60) or ("%dd ago"):format(minutes / 60 / 24)
end

local states = { running = "running", needs_you = "needs you", failed = "failed" }

---@async
---@param id string Its start.
local function go_to_id(id)
  local found = vim.iter(link.call("session/list").sessions):find(function(info)
    return vim.startswith(info.sessionId, id)
  end)
  go_to(task.need(found, "none of the latest sessions has that id."))
end

---@async
---@param id string Empty for a list.
function M.choose(id)
  if id ~= "" then
    return session.change(go_to_id, id)
  end
  local here, elsewhere, folder = {}, {}, session.editor_folder()
  for _, info in ipairs(link.call("session/list").sessions) do
    if session.is_begun(info) then
      table.insert(info.cwd == folder and here or elsewhere, info)
    end
  end
  ui.pick("Sessions", task.some(vim.list_extend(here, elsewhere), "there are no sessions yet."), function(info)
    local parts = { text.summary(info.title, 70), age_of(info.updatedAt) }
    parts[#parts + 1] = states[vim.tbl_get(info, "_meta", "tenon", "state")]
    parts[#parts + 1] = info.cwd ~= folder and vim.fs.basename(info.cwd) .. "/" or nil
    return ui.marked(table.concat(parts, " · "), info.sessionId == session.now.id)
  end, go_to)
end

---@async
function M.continue()
  local sessions = link.call("session/list", { cwd = session.editor_folder() }).sessions
  local last = vim.iter(sessions):find(session.is_at_work) or vim.iter(sessions):find(session.is_begun)
  go_to(task.need(last, "this folder has no session yet."))
end

---@async
---@param words string
function M.search(words)
  local query = words ~= "" and words or ui.input("Search all sessions")
  if query then
    local hits = link.call("_tenon/search", { query = query, limit = 100 }).hits
    ui.pick("Found", task.some(hits, "nothing was found."), function(hit)
      return text.summary(hit.title, 40) .. " · " .. table.concat(hit.snippet)
    end, go_to)
  end
end

---For reviewing and undoing: with no session open, attaches to the one that last changed files here.
---@async
---@param undone? boolean
function M.ensure_changer(undone)
  if session.now.id then
    return
  end
  local cwd = session.editor_folder()
  local found = link.call("_tenon/changes/find", { cwd = cwd, undone = undone }).sessions
  local function open(chosen)
    local info = vim.iter(link.call("session/list").sessions):find(function(each)
      return each.sessionId == chosen.sessionId
    end)
    session.open(chosen.sessionId, info and info.cwd or cwd)
  end
  if #found == 1 then
    open(found[1])
  elseif #found > 1 then
    ui.pick("Whose changes?", found, function(each)
      return each.title
    end, open)
  end
  if not session.now.id then
    task.fail(#found == 0 and "no session has such changes in this folder." or "no session was chosen.")
  end
end

---@async
function M.pick_branch()
  local branches = vim.tbl_filter(function(branch)
    return not branch.deleted
  end, session.call("_tenon/branches/list").branches)
  ui.pick("Branches", branches, function(branch)
    local name = text.summary(branch.name ~= "" and branch.name or branch.firstLine, 70)
    return ui.marked(name .. " · " .. text.counted(branch.messages, "message"), branch.current)
  end, function(branch)
    ui.pick("Switch", { "Leave the files as they are", "Take the files along" }, tostring, function(way)
      session.call("_tenon/branches/switch", { id = branch.id, restoreFiles = vim.startswith(way, "Take") })
    end)
  end)
end

---@class tenon.Asked
---@field id string
---@field text string

---@async
---@param title string
---@param ids string[] Of sessions.
---@param act async fun(asked: tenon.Asked)
local function pick_prompt(title, ids, act)
  local all = {}
  for _, id in ipairs(ids) do
    local page = link.call("_tenon/history", { sessionId = id, limit = 200, onlyPrompts = true })
    for _, message in ipairs(page.messages) do
      table.insert(all, { id = message.updates[1].messageId, text = Transcript.text_in(message.updates[1].content) })
    end
  end
  ui.pick(title, task.some(all, "there is no earlier message."), function(asked)
    return asked.text
  end, act)
end

---@async
function M.rewind()
  pick_prompt("Rewind to", { session.now.id }, function(asked)
    local function edit(restores_files)
      return function()
        prompt.rewind(asked.id, asked.text, restores_files)
      end
    end
    local function retry()
      session.call("session/prompt", { prompt = {}, _meta = { tenon = { replaces = asked.id } } })
    end
    local function fork()
      session.open(session.call("session/fork", { _meta = { tenon = { at = asked.id } } }).sessionId, session.now.cwd)
    end
    ui.menu("Rewind", {
      { "Edit it, and undo the turns from there on", edit(true) },
      { "Edit it, and leave the files", edit(false) },
      { "Send it again", retry },
      { "Fork before it, in a new session", fork },
    })
  end)
end

---@async
function M.history()
  local ids = vim.tbl_map(function(info)
    return info.sessionId
  end, link.call("session/list", { cwd = session.now.cwd }).sessions)
  pick_prompt("Earlier messages", vim.list_slice(ids, 1, 20), function(asked)
    draft.restore(asked.text)
    panel.focus()
  end)
end

return M
