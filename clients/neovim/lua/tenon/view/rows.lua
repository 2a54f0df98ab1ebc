-- The lines of the chat, with what each looks like and does.
local patch = require("tenon.patch")
local text = require("tenon.text")

local M = {}

local most_rows = 1000

---@class tenon.Row
---@field text string
---@field spans? tenon.Span[]
---@field band? string The highlight of its whole width.
---@field is_prose? boolean It is Markdown.
---@field fence? tenon.Fence It is that block's line `index`.
---@field index? integer
---@field path? string Where `gf` goes.
---@field line? integer
---@field action? async fun() What Enter does.

---@param ... string|{[1]: string, [2]?: string} Pieces of text, each perhaps with its highlight.
---@return tenon.Row
function M.row(...)
  local row = { text = "", spans = {} }
  for _, piece in ipairs({ ... }) do
    local words = (piece[1] or piece --[[@as string]]):gsub("\n", "^J")
    if piece[2] then
      table.insert(row.spans, { #row.text, #row.text + #words, piece[2] })
    end
    row.text = row.text .. words
  end
  return row
end

---@param row tenon.Row
---@param fields table
---@return tenon.Row
function M.with(row, fields)
  return vim.tbl_extend("force", row, fields)
end

---@param rows tenon.Row[]
---@param lines string[]
---@param highlight? string
---@param margin? string
function M.add_lines(rows, lines, highlight, margin)
  for _, line in ipairs(lines) do
    table.insert(rows, M.row({ margin or "  ", "TenonDim" }, { line, highlight }))
  end
end

---@param rows tenon.Row[]
---@param output string
---@param highlight string
function M.add_output(rows, output, highlight)
  local lines = text.lines(output)
  if #lines > most_rows then
    local last = vim.list_slice(lines, #lines - most_rows / 2 + 1)
    lines[most_rows / 2 + 1] = ("… %s …"):format(text.counted(#lines - most_rows, "more line"))
    lines = vim.list_extend(vim.list_slice(lines, 1, most_rows / 2 + 1), last)
  end
  M.add_lines(rows, lines, highlight)
end

local bands = { ["+"] = "TenonAdded", ["-"] = "TenonRemoved" }

---@param rows tenon.Row[]
---@param patches {path: string, text: string}[]
---@param cwd string
---@return integer added, integer removed
function M.add_patches(rows, patches, cwd)
  local all, room = {}, most_rows
  for _, file in ipairs(patches) do
    if #patches > 1 then
      table.insert(rows, M.with(M.row("  ", { text.relative(file.path, cwd), "TenonTool" }), { path = file.path }))
    end
    for number, hunk in ipairs(patch.parse(file.text)) do
      table.insert(all, hunk)
      if number > 1 and room > 0 then
        table.insert(rows, M.row({ "  ⋮", "TenonDim" }))
      end
      local line = hunk.new_line
      for _, each in ipairs(vim.list_slice(hunk.body, 1, math.max(room, 0))) do
        local band = bands[each:sub(1, 1)]
        local spans = not band and { { 0, #each + 2, "TenonDim" } } or nil
        table.insert(rows, { text = "  " .. each, spans = spans, band = band, path = file.path, line = line })
        line = line + (band == "TenonRemoved" and 0 or 1)
      end
      room = room - #hunk.body
    end
  end
  if room < 0 then
    table.insert(rows, M.row({ "  … " .. text.counted(-room, "more line"), "TenonWarning" }))
  end
  return patch.tally(all)
end

return M
