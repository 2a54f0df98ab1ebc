-- Going through the changes, and keeping or rejecting them.
local buffers = require("tenon.editor.buffers")
local events = require("tenon.events")
local patch = require("tenon.patch")
local review = require("tenon.editor.review")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")
local task = require("tenon.task")
local text = require("tenon.text")
local ui = require("tenon.ui")

local api = vim.api
local M = {}

local list_id = -1
local listed = {} ---@type tenon.Change[]

---@param change tenon.Change
---@return string
local function describe(change)
  local file, parts = change.file or {}, {}
  if change.hunk then
    local core = patch.core(change.hunk)
    local first = patch.side(core, "new")[1] or patch.side(core, "old")[1]
    parts[1] = ("+%d -%d"):format(patch.tally({ core })) .. "  " .. text.summary(vim.trim(first), 60)
  end
  parts[#parts + 1] = not change.id and "unsaved" or not file.newMode and "deleted" or not file.oldMode and "new" or nil
  parts[#parts + 1] = file.hidden
  parts[#parts + 1] = file.uncertain and "uncertain: " .. file.uncertain
  parts[#parts + 1] = file.conflict and "conflict: " .. file.conflict
  return #parts > 0 and table.concat(parts, " · ") or ("mode %s → %s"):format(file.oldMode, file.newMode)
end

local function fill_list()
  local list = vim.fn.getqflist({ id = list_id, idx = 0 })
  if list.id == list_id then
    listed = review.all()
    local items = vim.tbl_map(function(change)
      return { filename = change.path, lnum = change.line, text = describe(change) }
    end, listed)
    vim.fn.setqflist({}, "r", { id = list_id, items = items, idx = math.max(math.min(list.idx, #items), 1) })
  end
end

---@return tenon.Change[]
local function pending()
  review.draw()
  return task.some(review.all(), "there are no changes to review.")
end

---A quickfix list, which stays up to date.
---@async
function M.list()
  review.load()
  pending()
  if vim.fn.getqflist({ id = 0 }).id ~= list_id then
    vim.fn.setqflist({}, " ", { title = "tenon's changes", nr = "$" })
    list_id = vim.fn.getqflist({ id = 0 }).id
  end
  fill_list()
  api.nvim_set_current_win(scratch.file_window() or 0)
  vim.cmd("belowright copen")
end

---@return string path, integer line Of the cursor among the files.
local function position()
  local window = scratch.file_window() or 0
  return buffers.real(buffers.path_of(api.nvim_win_get_buf(window)) or ""), api.nvim_win_get_cursor(window)[1]
end

---@param forward boolean
function M.jump(forward)
  local path, line = position()
  local stops = vim.iter(pending()):filter(function(change)
    return vim.fn.filereadable(change.path) == 1
  end)
  stops = (forward and stops or stops:rev()):totable()
  local target = vim.iter(stops):find(function(change)
    if change.path ~= path then
      return (change.path > path) == forward
    end
    return forward and change.line > line or not forward and change.last < line
  end) or task.need(stops[1], "only deleted files are left. :Tenon changes lists them.")
  scratch.open_file(target.path, target.line)
  review.draw()
end

---@param scope string "", "file" or "all".
---@param range? integer[]
---@return tenon.Change[]
local function choose(scope, range)
  local from, to = unpack(range or { vim.fn.line("."), vim.fn.line(".") })
  local in_list = vim.fn.win_gettype() == "quickfix" and vim.fn.getqflist({ id = 0 }).id == list_id
  local entries = in_list and vim.list_slice(listed, from, to) or {}
  local path = in_list and (entries[1] or {}).path or buffers.real(buffers.path_of(0) or "")
  local function is_meant(change)
    if scope == "" and in_list then
      return vim.list_contains(entries, change)
    end
    local is_here = scope == "file" or not change.hunk or change.line <= to and change.last >= from
    return scope == "all" or change.path == path and is_here
  end
  if not vim.list_contains({ "", "file", "all" }, scope) then
    task.fail("expected file or all.")
  end
  return task.some(vim.tbl_filter(is_meant, pending()), "there is no change here. :Tenon next goes to one.")
end

---@param changes tenon.Change[]
---@param whole_files boolean
---@return string[]
local function ids_of(changes, whole_files)
  local ids = {}
  for _, change in ipairs(changes) do
    if change.id then
      ids[whole_files and change.file.id or change.id] = true
    end
  end
  return vim.tbl_keys(ids)
end

---@param changes tenon.Change[]
local function settle(changes)
  review.forget(function(change)
    return vim.list_contains(changes, change)
  end)
  review.load()
end

---@async
---@param scope string
---@param range? integer[]
function M.keep(scope, range)
  local changes = choose(scope, range)
  local ids = ids_of(changes, scope ~= "")
  if ids[1] then
    session.call("_tenon/changes/keep", { ids = ids })
  end
  settle(changes)
end

---@async
---@param params table
local function undo(params)
  local result = session.call("_tenon/changes/undo", params)
  if not result.stopped then
    return
  end
  local is_conflict = #result.conflicts > 0
  local obstacle = result.conflicts[1] or result.uncertain[1]
  local function with(choice)
    return function()
      undo(vim.tbl_extend("force", params, { [is_conflict and "conflicts" or "uncertain"] = choice }))
    end
  end
  ui.menu(("%s: %s"):format(text.relative(obstacle.path, result.cwd), obstacle.reason), {
    { "Leave that, and reject the rest", with(is_conflict and "keep" or "leave") },
    { "Reject that too (:Tenon redo reverses it)", with(is_conflict and "overwrite" or "include") },
  })
end

---@async
---@param scope string
---@param range? integer[]
function M.reject(scope, range)
  local changes, open = choose(scope, range), buffers.all()
  for _, change in ipairs(changes) do
    if change.id and open[change.path] and vim.bo[open[change.path]].modified then
      task.fail(("save %s first: this change is in the file."):format(text.relative(change.path, session.now.cwd)))
    end
  end
  for index = #changes, 1, -1 do
    local change, buffer = changes[index], open[changes[index].path]
    if not change.id then
      local core = patch.core(change.hunk)
      local line = patch.locate(api.nvim_buf_get_lines(buffer, 0, -1, true), change.hunk, "new")
      if line then
        local count = #patch.side(change.hunk, "new") == 0 and 1 or #patch.side(core, "new") -- No buffer has no line.
        api.nvim_buf_set_lines(buffer, line - 1, line - 1 + count, true, patch.side(core, "old"))
      end
    end
  end
  local ids = ids_of(changes, scope ~= "")
  if ids[1] then
    undo({ ids = ids })
  end
  settle(changes)
end

events.on("Changes", fill_list)

return M
