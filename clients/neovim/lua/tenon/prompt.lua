-- Sending messages. One that does not get through goes back into the draft.
local chat = require("tenon.view.chat")
local draft = require("tenon.draft")
local events = require("tenon.events")
local link = require("tenon.link")
local models = require("tenon.menus.models")
local panel = require("tenon.view.panel")
local reports = require("tenon.editor.reports")
local session = require("tenon.session")
local task = require("tenon.task")

local M = {}

local rewinding ---@type {replaces: string, restoreFiles: boolean}?

---Has the next message of the draft take an earlier one's place.
---@param message string Its id.
---@param text string
---@param restores_files boolean
function M.rewind(message, text, restores_files)
  rewinding = { replaces = message, restoreFiles = restores_files }
  draft.restore(text)
  session.note("The next message replaces an earlier one, on a new branch. Empty it and send to cancel.")
  panel.focus(true)
end

---@async
---@param text string
---@param options table
local function deliver(text, options)
  session.ensure()
  -- Most commands work without a model.
  if not vim.startswith(text, "/") or vim.startswith(text, "/in-place ") then
    models.ensure()
  end
  reports.flush()
  vim.tbl_map(chat.follow, vim.fn.win_findbuf(chat.buffer()))
  local result = session.call("session/prompt", { prompt = draft.content_of(text), _meta = { tenon = options } })
  local answer = vim.tbl_get(result, "_meta", "tenon", "answer")
  if answer and not panel.is_open() then
    task.tell(vim.trim(answer))
  end
end

---@async
---@param text string
---@param options? table As in a prompt's `_meta.tenon`.
function M.send(text, options)
  local problem = task.try(deliver, (text:gsub("^!", "/run ")), options or { steer = true })
  if not problem then
    return
  end
  -- The daemon stores its queue.
  local is_stored = problem.code == link.codes.lost
    and vim.iter(session.now.queue):any(function(message)
      return vim.endswith(message.text, text)
    end)
  if not is_stored then
    rewinding = options and options.replaces and options or rewinding
    draft.restore(text)
  end
  if problem.code ~= link.codes.cancelled then
    error(problem)
  end
end

---@async
---@param steers boolean It enters a running turn, and does not wait for its end.
function M.send_draft(steers)
  local text, options = draft.text(), rewinding
  rewinding = nil
  if text == "" then
    return options and session.note("The rewind is cancelled.")
  end
  draft.set("")
  local run = require("tenon.commands").of_slash(text)
  if not run then
    return M.send(text, options or { steer = steers })
  end
  rewinding = options
  local problem = task.try(run)
  if problem then
    draft.restore(text)
    error(problem)
  end
end

events.on("Session", function()
  rewinding = nil
end)

return M
