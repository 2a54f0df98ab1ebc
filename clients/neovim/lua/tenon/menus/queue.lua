-- The messages that wait for the turn.
local session = require("tenon.session")
local task = require("tenon.task")
local text = require("tenon.text")
local ui = require("tenon.ui")

local M = {}

---@param message tenon.Queued
---@return string
function M.state_of(message)
  return message.held and "held" or message.steer and "next" or "queued"
end

---@async
---@param message tenon.Queued
function M.act_on(message)
  local function request(method, params)
    return function()
      session.call("_tenon/queue/" .. method, vim.tbl_extend("error", { messageId = message.messageId }, params or {}))
    end
  end
  local function edit()
    local changed = ui.input("Message", (message.text:gsub("\n", "␤"))) -- An input has one line.
    if not changed then
      return
    end
    local problem = task.try(request("edit", { text = changed:gsub("␤", "\n") }))
    if problem then
      task.fail(("%s. You wrote: %s"):format(problem.message, changed))
    end
  end
  local items = {
    { "Edit it", edit },
    { message.steer and "Wait for the turn's end" or "Steer with it", request("edit", { steer = not message.steer }) },
    { "Move it to the front", request("edit", { position = 0 }) },
    { "Take it back", request("remove") },
  }
  if message.held then
    table.insert(items, 1, { ("Send the held messages (%s)"):format(message.held), request("send") })
  end
  ui.menu(text.summary(message.text, 60), items)
end

---@async
function M.pick()
  ui.pick("Queue", task.some(session.now.queue, "no message is waiting."), function(message)
    return M.state_of(message) .. ": " .. message.text
  end, M.act_on)
end

return M
