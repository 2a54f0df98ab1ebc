-- Unified diffs: reading them, and finding their place in a text.
local text = require("tenon.text")

local M = {}

---@class tenon.Hunk
---@field old_line integer Where its text starts, from 1.
---@field new_line integer
---@field body string[] Each starts with " ", "-" or "+".

---@alias tenon.Side "old"|"new"

local own_sign = { old = "-", new = "+" }

---@param patch string
---@return tenon.Hunk[]
function M.parse(patch)
  local hunks = {}
  for _, line in ipairs(text.lines(patch)) do
    local old, old_count, new, new_count = line:match("^@@ %-(%d+),?(%d*) %+(%d+),?(%d*) @@")
    if old then
      -- An empty range is named by the line before it.
      local old_line, new_line = old + (old_count == "0" and 1 or 0), new + (new_count == "0" and 1 or 0)
      table.insert(hunks, { old_line = old_line, new_line = new_line, body = {} })
    elseif hunks[1] and line:find("^[-+ ]") then
      table.insert(hunks[#hunks].body, line)
    end
  end
  return hunks
end

---@param old string
---@param new string
---@param context integer
---@return tenon.Hunk[]
function M.between(old, new, context)
  local diff = vim.text and vim.text.diff or vim.diff ---@diagnostic disable-line: deprecated
  return M.parse(diff(old, new, { ctxlen = context }) --[[@as string]])
end

---@param hunk tenon.Hunk
---@param side tenon.Side
---@return string[]
function M.side(hunk, side)
  local lines = {}
  for _, line in ipairs(hunk.body) do
    if line:sub(1, 1) == " " or line:sub(1, 1) == own_sign[side] then
      table.insert(lines, line:sub(2))
    end
  end
  return lines
end

---@param hunks tenon.Hunk[]
---@return integer added, integer removed
function M.tally(hunks)
  local counts = { ["+"] = 0, ["-"] = 0, [" "] = 0 }
  for _, hunk in ipairs(hunks) do
    for _, line in ipairs(hunk.body) do
      counts[line:sub(1, 1)] = counts[line:sub(1, 1)] + 1
    end
  end
  return counts["+"], counts["-"]
end

---@param hunk tenon.Hunk
---@return tenon.Hunk core Without the unchanged lines at either end.
function M.core(hunk)
  local from, to = 1, #hunk.body
  while from < to and hunk.body[from]:sub(1, 1) == " " do
    from = from + 1
  end
  while to > from and hunk.body[to]:sub(1, 1) == " " do
    to = to - 1
  end
  local body = vim.list_slice(hunk.body, from, to)
  return { old_line = hunk.old_line + from - 1, new_line = hunk.new_line + from - 1, body = body }
end

---@param lines string[]
---@param wanted string[]
---@param at integer
---@return boolean
local function stands_at(lines, wanted, at)
  for index, line in ipairs(wanted) do
    if lines[at + index - 1] ~= line then
      return false
    end
  end
  return true
end

---The hunk, and then its changed lines with the context of one end only. Those lines alone could be any that read the
---same, and rejecting would then take the user's own.
---@param hunk tenon.Hunk
---@param side tenon.Side
---@return tenon.Hunk[]
local function traces_of(hunk, side)
  local core = M.core(hunk)
  local above = core.old_line - hunk.old_line
  if above == 0 or above + #core.body == #hunk.body or #M.side(core, side) == 0 then
    return { hunk }
  end
  return {
    hunk,
    vim.tbl_extend("force", hunk, { body = vim.list_slice(hunk.body, 1, above + #core.body) }),
    vim.tbl_extend("force", core, { body = vim.list_slice(hunk.body, above + 1) }),
  }
end

---Where the changed lines of one side are now. The user may have typed since, so the nearest match counts.
---@param lines string[]
---@param hunk tenon.Hunk
---@param side tenon.Side
---@return integer? line
function M.locate(lines, hunk, side)
  local core, key = M.core(hunk), side .. "_line"
  for _, part in ipairs(traces_of(hunk, side)) do
    local wanted = M.side(part, side)
    if #wanted == 0 then
      return #lines <= 1 and (lines[1] or "") == "" and 1 or nil
    end
    for distance = 0, math.max(#lines, part[key]) do
      local is_below = stands_at(lines, wanted, part[key] + distance)
      if is_below or stands_at(lines, wanted, part[key] - distance) then
        return core[key] + (is_below and distance or -distance)
      end
    end
  end
end

---@param lines string[]
---@param hunks tenon.Hunk[]
---@return string[]? patched Nothing, if they are not of these lines.
function M.apply(lines, hunks)
  local patched, from = {}, 1
  for _, hunk in ipairs(hunks) do
    local old = M.side(hunk, "old")
    if not stands_at(lines, old, hunk.old_line) then
      return nil
    end
    vim.list_extend(vim.list_extend(patched, lines, from, hunk.old_line - 1), M.side(hunk, "new"))
    from = hunk.old_line + #old
  end
  return vim.list_extend(patched, lines, from)
end

return M
