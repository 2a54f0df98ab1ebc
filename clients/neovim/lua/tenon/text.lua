local M = {}

---@param text string
---@return string[] lines A last newline starts no further one.
function M.lines(text)
  local lines = vim.split(text:gsub("\r\n", "\n"), "\n", { plain = true })
  if lines[#lines] == "" then
    lines[#lines] = nil
  end
  return lines
end

---@param text string
---@param most integer Characters.
---@return string line
function M.summary(text, most)
  local line = text:sub(1, most * 8):gsub("%c+%s*", " "):gsub("%s+$", "")
  return vim.fn.strchars(line) > most and vim.fn.strcharpart(line, 0, most - 1) .. "…" or line
end

---@param text string
---@param most integer Bytes.
---@return string
function M.tail(text, most)
  return #text > most and (text:sub(-most):gsub("^[\128-\191]+", "")) or text
end

---@param count integer
---@param noun string
---@return string
function M.counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@param body string
---@param language string
---@return string
function M.fenced(body, language)
  local fence = "```"
  while body:find(fence, 1, true) do
    fence = fence .. "`"
  end
  return ("%s%s\n%s\n%s"):format(fence, language, body, fence)
end

---@param path string
---@param folder string
---@return string
function M.relative(path, folder)
  return vim.startswith(path, folder .. "/") and path:sub(#folder + 2) or path
end

local sequences = {
  "^[\194-\223][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

---@param text string
---@param from integer
---@return integer? place Of the first byte that is not UTF-8.
local function find_invalid(text, from)
  local at = from
  while at <= #text do
    local last = text:byte(at) < 128 and at or nil
    for index = 1, last and 0 or #sequences do
      last = last or select(2, text:find(sequences[index], at))
    end
    if not last then
      return at
    end
    at = last + 1
  end
end

---A buffer can hold any bytes, and JSON cannot.
---@param text string
---@return string
function M.to_utf8(text)
  local parts, from = {}, 1
  repeat
    local at = find_invalid(text, from)
    table.insert(parts, text:sub(from, (at or 0) - 1))
    from = (at or 0) + 1
  until not at
  return table.concat(parts, "\u{FFFD}")
end

---@param text string
---@return boolean
function M.is_utf8(text)
  return not find_invalid(text, 1)
end

return M
