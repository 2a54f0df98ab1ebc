local M = {}

---@class tenon.Config
---@field program? string The program `tenon`.
---@field host? string Work on another machine: `[USER@]HOST[:FOLDER]`.
---@field side? "left"|"right"
---@field width? number In columns, or below 1 a share of the screen.
---@field preview? boolean Show proposed edits in diff mode unasked.

---@param wanted type
---@return fun(value: any): boolean
local function is(wanted)
  return function(value)
    return type(value) == wanted
  end
end

---@type table<string, {default: any, expected: string, fits: fun(value: any): boolean}>
local settings = {
  program = { default = "tenon", expected = "a path", fits = is("string") },
  host = { default = nil, expected = "[USER@]HOST[:FOLDER]", fits = is("string") },
  preview = { default = true, expected = "true or false", fits = is("boolean") },
  side = {
    default = "right",
    expected = '"left" or "right"',
    fits = function(value)
      return value == "left" or value == "right"
    end,
  },
  width = {
    default = 0.4,
    expected = "a number above 0",
    fits = function(value)
      return type(value) == "number" and value > 0
    end,
  },
}

---@return table
local function given()
  return type(vim.g.tenon) == "table" and vim.g.tenon or {}
end

---@param name string
---@return any
function M.get(name)
  local value = given()[name]
  if settings[name].fits(value) then
    return value
  end
  return settings[name].default
end

---@return string[]
function M.problems()
  local found = {}
  for name, value in vim.spairs(given()) do
    if not settings[name] then
      table.insert(found, ("vim.g.tenon has no setting %s."):format(name))
    elseif not settings[name].fits(value) then
      table.insert(found, ("vim.g.tenon.%s must be %s."):format(name, settings[name].expected))
    end
  end
  return found
end

return M
