-- Markdown, a line at a time. Adding text costs what is added, and no reply's open fence reaches the next message.

---@class tenon.Span
---@field [1] integer From this byte, counted from 0,
---@field [2] integer up to this one.
---@field [3]? string The highlight group. Without one, the text is concealed.

---@class tenon.Fence
---@field marker string
---@field language string
---@field lines string[]

---@class tenon.Markdown
---@field rows tenon.Row[]
---@field private settled integer How many rows are whole lines.
---@field private partial string
---@field private fence? tenon.Fence
local Markdown = {}
Markdown.__index = Markdown

local longest_styled = 4000

---@param rows? tenon.Row[] What stands before it.
---@return tenon.Markdown
function Markdown.new(rows)
  rows = rows or {}
  return setmetatable({ rows = rows, settled = #rows, partial = "" }, Markdown)
end

---@private
---@param line string
---@return tenon.Row, tenon.Fence? open_after_it
function Markdown:row_of(line)
  local fence = self.fence
  local marker, rest = line:match("^%s*(```+)([^`]*)$")
  if not marker then
    marker, rest = line:match("^%s*(~~~+)(.*)$")
  end
  if marker and not fence then
    local opened = { marker = marker, language = rest:match("[%w_+#-]+") or "", lines = {} }
    return { text = line, band = "TenonCode", spans = { { 0, #line, "TenonDim" } } }, opened
  elseif not fence then
    return { text = line, is_prose = true }
  elseif marker and vim.startswith(marker, fence.marker) and not rest:find("%S") then
    return { text = line, band = "TenonCode", spans = { { 0, #line, "TenonDim" } } }
  end
  local above = self.rows[self.settled]
  local index = above.fence and above.index + 1 or 1
  fence.lines[index] = line
  return { text = line, band = "TenonCode", fence = fence, index = index }, fence
end

---@param piece string
---@return integer kept How many rows are as they were.
function Markdown:add(piece)
  local kept, rows = self.settled, self.rows
  local lines = vim.split(self.partial .. piece, "\n", { plain = true })
  self.partial = table.remove(lines)
  for _, line in ipairs(lines) do
    rows[self.settled + 1], self.fence = self:row_of((line:gsub("\r$", "")))
    self.settled = self.settled + 1
  end
  if self.partial ~= "" then
    rows[self.settled + 1] = self:row_of(self.partial)
  end
  return kept
end

-- Earlier ones win. The two inner positions enclose what is left when the markers are hidden.
local inline = {
  { "()``()[^`].-()``()", "@markup.raw" },
  { "()`()[^`]+()`()", "@markup.raw" },
  { "()%*%*()[^%s*].-()%*%*()", "@markup.strong" },
  { "()~~()%S.-()~~()", "@markup.strikethrough" },
  { "()%f[%w*]%*()[^%s*][^*]-()%*%f[^%w*]()", "@markup.italic" },
  { "()%f[%w_]_()[^%s_][^_]-()_%f[^%w_]()", "@markup.italic" },
  { "()%f[%[]()%b[]()()%(%S-%)", "@markup.link" },
  { "()()https?://[^%s)>]+()()", "@markup.link.url" },
}

local whole_line = {
  { "^()#+ .*()", "@markup.heading" },
  { "^%s*()>.*()", "@markup.quote" },
  { "^%s*()[-*+]() ", "@markup.list" },
  { "^%s*()%d+[.)]() ", "@markup.list" },
  { "^()[-|: ]*%-%-%-[-|: ]*()$", "TenonDim" },
}

---@param line string Of prose.
---@return tenon.Span[]
function Markdown.spans(line)
  local spans = {}
  if #line > longest_styled then
    return spans
  end
  for _, rule in ipairs(whole_line) do
    local from, to = line:match(rule[1])
    spans[#spans + 1] = from and { from - 1, to - 1, rule[2] }
  end
  local is_table = line:find("^%s*|") -- Hiding markers would pull its columns out of line.
  for _, rule in ipairs(inline) do
    local rest = line
    for from, inner_from, inner_to, to in line:gmatch(rule[1]) do
      table.insert(spans, { inner_from - 1, inner_to - 1, rule[2] })
      if inner_from > from and not is_table then
        vim.list_extend(spans, { { from - 1, inner_from - 1 }, { inner_to - 1, to - 1 } })
      end
      -- Later rules see neither these markers nor the inside of code.
      local inner = rule[2] == "@markup.raw" and ("x"):rep(inner_to - inner_from) or rest:sub(inner_from, inner_to - 1)
      rest = rest:sub(1, from - 1) .. ("."):rep(inner_from - from) .. inner .. ("."):rep(to - inner_to) .. rest:sub(to)
    end
    line = rest
  end
  return spans
end

return Markdown
