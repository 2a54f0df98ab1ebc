-- Highlights fenced code, in the languages for which Neovim has a tree-sitter parser. It emits "colours" when it has
-- more than it last gave.
local events = require("tenon.events")
local task = require("tenon.task")

local M = {}

-- A long block is parsed in parts, so that drawing costs the screen and not the block.
local part_size, most_parts = 60, 50

-- Parsers are dear to collect, so a part that grows is not parsed again for each frame.
local reparse_delay = 120

---@class tenon.Language
---@field name string
---@field query vim.treesitter.Query
---@field no_injections vim.treesitter.Query Neovim would compile it again after each collection, if nobody held it.

---@class tenon.Part
---@field fence tenon.Fence
---@field skipped integer The lines before it.
---@field lines string[] As they were parsed.
---@field spans tenon.Span[][] By line.
---@field reparse_soon fun()

local languages = {} ---@type table<string, tenon.Language|false>
local parts = {} ---@type tenon.Part[] The latest first.

---Each step takes some milliseconds the first time, so the editor has its turn between them.
---@async
---@param label string A file type or an extension.
local function load(label)
  languages[label] = false
  for _, module in ipairs({ "language", "query", "languagetree" }) do
    task.pause(1)
    require("vim.treesitter." .. module)
  end
  for _, filetype in ipairs({ label, vim.filetype.match({ filename = "a." .. label }) }) do
    task.pause(1)
    local name = vim.treesitter.language.get_lang(filetype) or filetype
    local ok, query = pcall(vim.treesitter.query.get, name, "highlights")
    if ok and query then
      languages[label] = { name = name, query = query, no_injections = vim.treesitter.query.parse(name, "") }
      events.emit("colours")
      return
    end
  end
end

---@param part tenon.Part
---@param language tenon.Language
local function parse(part, language)
  part.lines, part.spans = vim.list_slice(part.fence.lines, part.skipped + 1, part.skipped + part_size), {}
  local source, name = table.concat(part.lines, "\n"), language.name
  local tree = vim.treesitter.get_string_parser(source, name, { injections = { [name] = "" } }):parse()[1]
  for capture, node in language.query:iter_captures(tree:root(), source) do
    local first, from, last, to = node:range()
    local group = ("@%s.%s"):format(language.query.captures[capture], name)
    for line = first, last do
      part.spans[line + 1] = part.spans[line + 1] or {}
      table.insert(part.spans[line + 1], { line == first and from or 0, line == last and to or math.huge, group })
    end
  end
end

---@param fence tenon.Fence
---@param skipped integer
---@param language tenon.Language
---@return tenon.Part
local function part_of(fence, skipped, language)
  for _, part in ipairs(parts) do
    if part.fence == fence and part.skipped == skipped then
      return part
    end
  end
  local part = { fence = fence, skipped = skipped }
  part.reparse_soon = task.batched(reparse_delay, function()
    pcall(parse, part, language)
    events.emit("colours")
  end)
  pcall(parse, part, language) -- Another plugin's query may fail. The code is then plain.
  table.insert(parts, 1, part)
  parts[most_parts + 1] = nil
  return part
end

---@param fence tenon.Fence
---@param index integer
---@return tenon.Span[]
function M.spans(fence, index)
  local language = languages[fence.language]
  if language == nil and fence.language ~= "" then
    task.run(load, fence.language)
  end
  if not language then
    return {}
  end
  local part = part_of(fence, index - 1 - (index - 1) % part_size, language)
  if part.lines[index - part.skipped] ~= fence.lines[index] then
    part.reparse_soon()
  end
  return part.spans[index - part.skipped] or {}
end

return M
