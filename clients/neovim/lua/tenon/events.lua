-- How modules hear of each other, and of the daemon's notifications, which go by their method names.
local task = require("tenon.task")

local M = {}

---@type table<string, function[]>
local listeners = {}

local group = vim.api.nvim_create_augroup("tenon", {})

---@param names string|string[]
---@param listener function
function M.on(names, listener)
  for _, name in ipairs(type(names) == "table" and names or { names }) do
    listeners[name] = listeners[name] or {}
    table.insert(listeners[name], listener)
  end
end

---A listener that fails, perhaps in an autocommand of the user's, does not keep the others from hearing.
---@param name string
---@return boolean heard
function M.emit(name, ...)
  for _, listener in ipairs(listeners[name] or {}) do
    xpcall(listener, task.report, ...)
  end
  return listeners[name] ~= nil
end

---Also a `User` autocommand. That runs later, so that it can neither hold up nor break what is under way.
---@param name string
---@param data? table
function M.announce(name, data)
  M.emit(name, data)
  vim.schedule(function()
    vim.api.nvim_exec_autocmds("User", { pattern = "Tenon" .. name, data = data, modeline = false })
  end)
end

---@param names string|string[]
---@param callback fun(event: table)
---@param buffer? integer
function M.autocmd(names, callback, buffer)
  vim.api.nvim_create_autocmd(names, {
    group = group,
    buffer = buffer,
    callback = function(event)
      callback(event) -- A true result would delete the autocommand.
    end,
  })
end

return M
