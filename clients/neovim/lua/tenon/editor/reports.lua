-- Keeps the daemon told of what the user sees, and has not saved.
local buffers = require("tenon.editor.buffers")
local events = require("tenon.events")
local link = require("tenon.link")
local scratch = require("tenon.view.scratch")
local task = require("tenon.task")
local text = require("tenon.text")

local api = vim.api
local M = {}

-- Sending more as the user types would be felt.
local largest_text = 2 ^ 20
-- An edit fails if the daemon's copy is behind, so only texts that are costly to send wait for further keys.
local largest_sent_at_once = 2 ^ 15
local most_files, most_diagnostics, most_selected = 499, 100, 2000

local unsaved = {} ---@type table<string, integer> By path, the `changedtick` that was sent.
local undiagnosed = {} ---@type table<integer, true> Buffers whose diagnostics are to be sent.
local watched = {} ---@type table<integer, true>
local last_view ---@type table?
local active ---@type string?

---@param buffer integer
---@return string?
local function sendable_text(buffer)
  local whole = buffers.size(buffer) <= largest_text and buffers.text(buffer)
  return whole and text.is_utf8(whole) and whole or nil
end

---@param open table<string, integer>
local function report_unsaved(open)
  for path in pairs(unsaved) do
    if not (open[path] and vim.bo[open[path]].modified) then
      unsaved[path] = nil
      link.notify("_tenon/editor/buffer", { path = path, unsaved = false })
    end
  end
  for path, buffer in pairs(open) do
    if vim.bo[buffer].modified and unsaved[path] ~= vim.b[buffer].changedtick then
      unsaved[path] = vim.b[buffer].changedtick
      link.notify("_tenon/editor/buffer", { path = path, text = sendable_text(buffer) })
    end
  end
end

---@return table?
local function selection()
  local path, mode = buffers.path_of(0), vim.fn.mode()
  if path and mode:find("^[vV\22]") then
    local from, to = vim.fn.getpos("v"), vim.fn.getpos(".")
    local first, last = math.min(from[2], to[2]), math.max(from[2], to[2])
    local lines = last - first < most_selected and vim.fn.getregion(from, to, { type = mode })
      or vim.fn.getline(first, first + most_selected) --[[@as string[] ]]
    return { path = path, startLine = first, endLine = last, text = table.concat(lines, "\n") }
  end
end

---@param open table<string, integer>
local function report_view(open)
  local window = scratch.file_window()
  active = buffers.path_of(0) or open[active] and active or window and buffers.path_of(api.nvim_win_get_buf(window))
  local paths = vim.tbl_keys(open)
  table.sort(paths)
  local view = { openFiles = vim.list_slice(paths, 1, most_files), activeFile = active, selection = selection() }
  if not vim.deep_equal(view, last_view) then
    last_view = view
    link.notify("_tenon/editor/view", view)
  end
end

local function report_diagnostics()
  for buffer in pairs(undiagnosed) do
    local path = api.nvim_buf_is_valid(buffer) and api.nvim_buf_get_name(buffer) or ""
    if buffers.is_shared(path) then
      local found = {}
      for level, severity in ipairs({ "error", "warning" }) do
        for _, each in ipairs(vim.list_slice(vim.diagnostic.get(buffer, { severity = level }), 1, most_diagnostics)) do
          table.insert(found, { line = each.lnum + 1, severity = severity, message = each.message })
        end
      end
      link.notify("_tenon/editor/diagnostics", { path = path, diagnostics = found })
    end
  end
  undiagnosed = {}
end

local soon, at_once

-- Unlike TextChanged, this also hears of edits to hidden buffers, such as a rename by a language server.
---@param buffer integer
local function watch(buffer)
  local function changed()
    local may_wait = unsaved[api.nvim_buf_get_name(buffer)] and buffers.size(buffer) > largest_sent_at_once
    local report = may_wait and soon or at_once
    report()
    events.emit("buffer changed", buffer)
  end
  watched[buffer] = true
  api.nvim_buf_attach(buffer, false, {
    on_lines = changed,
    on_reload = changed,
    on_detach = function()
      watched[buffer] = nil
      soon()
    end,
  })
end

---Sends all that has changed.
function M.flush()
  local open = {}
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    local path = buffers.path_of(buffer)
    if path then
      open[path] = buffer
      if not watched[buffer] then
        watch(buffer)
      end
    end
  end
  report_unsaved(open)
  report_view(open)
  report_diagnostics()
end

soon, at_once = task.batched(200, M.flush), task.batched(0, M.flush)

local reload_all = task.batched(0, function()
  vim.tbl_map(buffers.reload, buffers.all())
end)

events.on({ "connected", "_tenon/daemon/upgraded" }, function()
  unsaved, last_view = {}, nil
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    undiagnosed[buffer] = #vim.diagnostic.get(buffer) > 0 or nil
  end
  M.flush()
  reload_all() -- For what happened while nobody could say.
end)

events.autocmd("CmdwinLeave", reload_all)

events.on("_tenon/editor/changed", function(params)
  local open = buffers.all()
  for _, path in ipairs(params.paths) do
    if open[buffers.real(path)] then
      buffers.reload(open[buffers.real(path)])
    end
  end
end)

events.on("_tenon/editor/replace", function(params, id)
  local buffer = buffers.of(params.path)
  local applied = buffer ~= nil
    and buffers.text(buffer) == params.oldText
    and pcall(buffers.replace, buffer, params.newText)
  M.flush()
  link.respond(id, { applied = applied })
  if applied then
    events.emit("buffer edited", buffer, params.oldText, params.newText)
  end
end)

events.autocmd({ "BufEnter", "BufReadPost", "BufNewFile", "BufFilePost" }, at_once)
events.autocmd({ "ModeChanged", "CursorMoved" }, function()
  if vim.fn.mode():find("^[vV\22]") or last_view and last_view.selection then
    soon()
  end
end)

events.autocmd("DiagnosticChanged", function(event)
  undiagnosed[event.buf] = true
  soon()
end)

events.autocmd("BufWritePost", function(event)
  if buffers.is_shared(event.match) then
    unsaved[event.match] = nil
    link.notify("_tenon/editor/saved", { path = event.match })
    M.flush()
  end
end)

return M
