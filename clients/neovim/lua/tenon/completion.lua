-- The menu that follows `@` and a leading `/` in the prompt.
local events = require("tenon.events")
local link = require("tenon.link")
local session = require("tenon.session")
local task = require("tenon.task")

local M = {}

local menu_options = "menuone,noselect"

---@return string
local function before_cursor()
  return vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
end

---@async
---@param word string
---@return table[] items
local function files(word)
  local found = link.call("_tenon/files/complete", { cwd = session.now.cwd, query = word:sub(2, 200) })
  return vim.tbl_map(function(match)
    return { word = match.mention, abbr = match.path, equal = 1 }
  end, found.matches)
end

---@param word string
---@return table[] items
local function commands(word)
  local items = {}
  for name, description in vim.spairs(require("tenon.commands").slashes()) do
    items[#items + 1] = vim.startswith("/" .. name, word) and { word = "/" .. name, menu = description } or nil
  end
  return items
end

---@async
local function offer()
  local buffer, typed = vim.api.nvim_get_current_buf(), before_cursor()
  local mention = (" " .. typed):match("%s(@%S*)$")
  local word = mention or vim.fn.line(".") == 1 and typed:match("^/[%w-]*$")
  if not word or vim.fn.complete_info({ "selected" }).selected ~= -1 or word == vim.b.tenon_completed then
    return
  end
  session.ensure()
  local items = mention and files(word) or commands(word)
  if vim.api.nvim_get_current_buf() == buffer and vim.fn.mode() == "i" and before_cursor() == typed then
    vim.b.tenon_completed = word -- Showing or closing the menu counts as a change, and must not open it again.
    vim.fn.complete(#typed - #word + 1, items)
  end
end

---@param buffer integer
function M.attach(buffer)
  vim.b[buffer].completion = false -- Keeps blink.cmp's menu out of the way.
  events.autocmd({ "TextChangedI", "TextChangedP" }, task.wrap(offer), buffer)
  events.autocmd({ "CompleteDone", "InsertCharPre" }, function(event)
    if event.event == "InsertCharPre" then
      vim.b.tenon_completed = nil
    elseif vim.v.completed_item.word then
      vim.b.tenon_completed = vim.v.completed_item.word:match(".*[^/]$") -- After a folder, its files are offered.
    end
  end, buffer)
  if vim.fn.has("nvim-0.11") == 1 then
    vim.bo[buffer].completeopt = menu_options
    return
  end
  local users -- Until then the option is global.
  events.autocmd("BufEnter", function()
    users, vim.o.completeopt = users or vim.o.completeopt, menu_options
  end, buffer)
  events.autocmd("BufLeave", function()
    vim.o.completeopt, users = users or vim.o.completeopt, nil
  end, buffer)
end

return M
