-- Asking the user, from a task.
local task = require("tenon.task")
local text = require("tenon.text")

local M = {}

---@class tenon.Item
---@field [1] string The label.
---@field [2] async fun() What choosing it does.

---Neovim's own `vim.ui` functions return only with the answer, so they get a turn of the loop to themselves.
---@async
---@param ask fun(done: function)
---@return any
local function wait_for(ask)
  return task.await(function(done)
    vim.schedule(function()
      ask(vim.schedule_wrap(done))
    end)
  end)
end

---@async
---@generic T
---@param title string
---@param items T[]
---@param label fun(item: T): string
---@param act async fun(item: T)
function M.pick(title, items, label, act)
  local function format(item)
    return text.summary(label(item), 160)
  end
  local chosen = wait_for(function(done)
    vim.ui.select(items, { prompt = text.summary(title, 160), kind = "tenon", format_item = format }, done)
  end)
  if chosen then
    act(chosen)
  end
end

---@async
---@param title string
---@param items tenon.Item[]
function M.menu(title, items)
  M.pick(title, items, function(item)
    return item[1]
  end, function(item)
    item[2]()
  end)
end

---@async
---@param prompt string
---@param default? string
---@return string? answer Nothing, if it is cancelled or blank.
function M.input(prompt, default)
  local answer = wait_for(function(done)
    vim.ui.input({ prompt = prompt .. ": ", default = default }, done)
  end)
  return answer and answer:find("%S") and answer or nil
end

---`vim.ui.input` would show it, and keep it in a history.
---@async
---@param prompt string
---@return string?
function M.secret(prompt)
  local answer = wait_for(function(done)
    local ok, typed = pcall(vim.fn.inputsecret, prompt .. ": ")
    done(ok and vim.trim(typed) or "")
  end)
  return answer ~= "" and answer or nil
end

---@param label string
---@param is_current? boolean
---@return string
function M.marked(label, is_current)
  return (is_current and "● " or "  ") .. label
end

return M
