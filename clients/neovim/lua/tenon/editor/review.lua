-- The changes that are neither kept nor undone, and where they are in the buffers.
local buffers = require("tenon.editor.buffers")
local events = require("tenon.events")
local link = require("tenon.link")
local marks = require("tenon.editor.marks")
local patch = require("tenon.patch")
local session = require("tenon.session")
local task = require("tenon.task")

local api = vim.api
local M = {}

local namespace = api.nvim_create_namespace("tenon.review")

---@class tenon.Change
---@field path string
---@field line integer
---@field last integer
---@field hunk? tenon.Hunk A file that is binary, deleted or the like has none.
---@field id? string The daemon's. An edit to an unsaved buffer has none, as the daemon does not record it.
---@field file? table As in `_tenon/changes/review`.

local recorded = {} ---@type tenon.Change[]
local in_buffers = {} ---@type tenon.Change[]
local marked = {} ---@type table<integer, true>

---@return tenon.Change[] changes By path and line.
function M.all()
  local all = vim.list_extend(vim.list_slice(recorded), in_buffers)
  table.sort(all, function(a, b)
    return a.path == b.path and a.line < b.line or a.path < b.path
  end)
  return all
end

---@return integer
function M.count()
  return #recorded + #in_buffers
end

---@param gone fun(change: tenon.Change): boolean
function M.forget(gone)
  in_buffers = vim
    .iter(in_buffers)
    :filter(function(change)
      return not gone(change)
    end)
    :totable()
end

function M.draw()
  for buffer in pairs(marked) do
    pcall(api.nvim_buf_clear_namespace, buffer, namespace, 0, -1)
  end
  marked = {}
  local open, by_buffer, found = buffers.all(), {}, {}
  for _, change in ipairs(M.all()) do
    local buffer = open[change.path]
    if buffer and change.hunk then
      by_buffer[buffer] = by_buffer[buffer] or {}
      by_buffer[buffer][change.hunk] = change
    end
  end
  for buffer, changes in pairs(by_buffer) do
    marked[buffer] = true
    for _, place in ipairs(marks.draw(buffer, namespace, vim.tbl_keys(changes), "new")) do
      local change = changes[place.hunk]
      change.line, change.last, found[change] = place.first, place.last, true
    end
  end
  M.forget(function(change)
    return not found[change]
  end)
  events.announce("Changes", { count = M.count() })
end

---@param path string
---@param hunk? tenon.Hunk
---@return tenon.Change
local function change_of(path, hunk)
  local line = hunk and patch.core(hunk).new_line or 1
  return { path = path, hunk = hunk, line = line, last = line }
end

---@async
function M.load()
  local now, changes = session.now, {}
  local files = now.id and link.call("_tenon/changes/review", { sessionId = now.id }).files or {}
  if now ~= session.now then
    return
  end
  for _, file in ipairs(files) do
    for _, each in ipairs(#file.hunks > 0 and file.hunks or { file }) do
      local change = change_of(file.path, file.newMode and each.text and patch.parse(each.text)[1])
      change.id, change.file = each.id, file
      table.insert(changes, change)
    end
  end
  recorded = changes
  M.draw()
end

local load_soon = task.batched(50, function()
  if link.is_up() then
    task.run(task.try, M.load) -- Where undo is off, there is nothing to show.
  end
end)

local draw_soon = task.batched(150, M.draw)

session.on("_tenon/changes/updated", load_soon)
events.on("attached", load_soon)

events.on("Session", function()
  recorded = {}
  M.draw()
end)

events.on("buffer changed", function(buffer)
  if marked[buffer] then
    draw_soon()
  end
end)

events.on("buffer edited", function(buffer, old, new)
  for _, hunk in ipairs(patch.between(old, new, 3)) do
    table.insert(in_buffers, change_of(buffers.real(api.nvim_buf_get_name(buffer)), hunk))
  end
  M.draw()
end)

events.autocmd("BufWinEnter", function(event)
  if M.count() > 0 and buffers.path_of(event.buf) then
    draw_soon()
  end
end)

events.autocmd("BufWritePost", function()
  if #recorded > 0 then
    load_soon()
  end
end)

return M
