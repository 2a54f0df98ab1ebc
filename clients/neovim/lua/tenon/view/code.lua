-- Highlights fenced code, in the languages for which Neovim has a tree-sitter parser.
local M = {}

-- A long block is parsed in parts, so that drawing costs the screen and not the block.
local part_size = 60

---@type table<string, {name: string, query: vim.treesitter.Query}|false>
local languages = {}

---@type table<tenon.Fence, table<integer, {source: string, spans: tenon.Span[][]}>>
local parsed = setmetatable({}, { __mode = "k" })

---@param label string A file type or an extension.
local function load(label)
  for _, filetype in ipairs({ label, vim.filetype.match({ filename = "a." .. label }) }) do
    local name = vim.treesitter.language.get_lang(filetype) or filetype
    local ok, query = pcall(vim.treesitter.query.get, name, "highlights")
    if ok and query then
      languages[label] = { name = name, query = query }
      return
    end
  end
end

---@param source string
---@param name string
---@param query vim.treesitter.Query
---@return tenon.Span[][] by_line
local function highlight(source, name, query)
  local spans = vim.defaulttable(function()
    return {}
  end)
  local tree = vim.treesitter.get_string_parser(source, name, { injections = { [name] = "" } }):parse()[1]
  for capture, node in query:iter_captures(tree:root(), source) do
    local first, from, last, to = node:range()
    local group = ("@%s.%s"):format(query.captures[capture], name)
    for line = first, last do
      table.insert(spans[line + 1], { line == first and from or 0, line == last and to or math.huge, group })
    end
  end
  return spans
end

---@param fence tenon.Fence
---@param index integer
---@param on_loaded fun() A language is loaded after drawing, not during it. This is called then.
---@return tenon.Span[]
function M.spans(fence, index, on_loaded)
  local language = languages[fence.language]
  if language == nil and fence.language ~= "" then
    languages[fence.language] = false
    vim.schedule(function()
      load(fence.language)
      on_loaded()
    end)
  end
  if not language then
    return {}
  end
  local skipped = index - 1 - (index - 1) % part_size
  local source = table.concat(fence.lines, "\n", skipped + 1, math.min(skipped + part_size, #fence.lines))
  parsed[fence] = parsed[fence] or {}
  local part = parsed[fence][skipped]
  if not part or part.source ~= source then
    local ok, spans = pcall(highlight, source, language.name, language.query)
    part = { source = source, spans = ok and spans or {} }
    parsed[fence][skipped] = part
  end
  return part.spans[index - skipped] or {}
end

return M
