-- What each block of a transcript looks like.
local Markdown = require("tenon.view.markdown")
local Transcript = require("tenon.transcript")
local rows = require("tenon.view.rows")
local text = require("tenon.text")

local M = {}

---@class tenon.Fold It runs to the block's end.
---@field from integer Its first row.
---@field is_open? boolean

local live_lines, live_thought, open_diff, open_failure, open_prompt = 5, 200, 30, 12, 16

---@alias tenon.Card fun(out: tenon.Row[], block: tenon.Block, cwd: string): tenon.Fold?

---@type table<string, tenon.Card>
local cards = {}

function cards.user(out, block)
  local from = #out + open_prompt + 1
  for number, line in ipairs(text.lines(vim.trim(block.text))) do
    table.insert(
      out,
      rows.with(rows.row({ number == 1 and "❯ " or "  ", "TenonAccent" }, line), { band = "TenonUser" })
    )
  end
  return { from = from }
end

function cards.note(out, block)
  rows.add_lines(out, text.lines(block.text), block.highlight, "")
end

function cards.summary(out, block)
  local fold = { from = #out + 1 }
  table.insert(out, rows.row({ "≡ Compacted. This is what the model keeps.", "TenonDim" }))
  Markdown.new(out):add(block.text)
  return fold
end

function cards.thought(out, block)
  local fold = { from = #out + 1 }
  local thought = table.concat(block.pieces, "", block.is_live and math.max(#block.pieces - live_thought, 1) or 1)
  if block.is_live then
    local latest = text.tail(thought, live_thought):gsub("%s+", " ")
    table.insert(out, rows.row({ "∴ Thinking: " .. latest, "TenonThought" }))
  elseif thought:find("%S") then
    local gist = text.summary(vim.trim(thought), 50)
    table.insert(out, rows.row({ "∴ " .. gist, "TenonThought" }))
    rows.add_output(out, gist ~= thought and vim.trim(thought) or "", "TenonThought")
  end
  return fold
end

local marks = {
  pending = { "○ ", "TenonDim" },
  in_progress = { "◐ ", "TenonAccent" },
  completed = { "● ", "TenonOk" },
  failed = { "✗ ", "TenonError" },
  cancelled = { "✗ ", "TenonDim" },
}

function cards.call(out, block, cwd)
  local call, body = assert(block.call), {}
  local verb, object = (call.command and "Run " .. text.summary(call.command, 100) or call.title):match("^(%S*)(.*)")
  local heading = { marks[call.status] or marks.pending, { verb, "TenonTool" }, object }
  local output = call.output:gsub("%[Exit status 0%]%s*$", "") -- The mark says so.
  local fold = { from = #out + 1 } ---@type tenon.Fold?
  if call.command and object ~= " " .. call.command then
    rows.add_lines(body, text.lines(call.command), nil, "  $ ")
  end
  if not Transcript.is_over(call) then
    local lines = text.lines(output)
    rows.add_lines(body, vim.list_slice(lines, math.max(#lines - live_lines + 1, 1)), "TenonDim")
    fold = nil
  elseif #call.patches > 0 then
    local added, removed = rows.add_patches(body, call.patches, cwd)
    vim.list_extend(heading, { { " +" .. added, "TenonOk" }, { " -" .. removed, "TenonError" } })
    fold.is_open = #body <= open_diff
  else
    rows.add_output(body, output, call.status == "failed" and not call.command and "TenonError" or "TenonDim")
    fold.is_open = block.is_users or call.status == "failed" and #body <= open_failure
    heading[4] = #body > 1 and { " · " .. text.counted(#body, "line"), "TenonDim" } or nil
  end
  table.insert(out, rows.with(rows.row(unpack(heading)), { path = call.path }))
  vim.list_extend(out, body)
  return fold
end

---@param block tenon.Block
---@return tenon.Row[], integer kept
local function reply(block)
  if not block.stream or block.stream.pieces ~= block.pieces then
    block.stream = { markdown = Markdown.new({ rows.row() }), pieces = block.pieces, read = 0 }
  end
  local stream = assert(block.stream)
  local kept = stream.markdown:add(table.concat(stream.pieces, "", stream.read + 1))
  local out = #stream.markdown.rows > 1 and stream.markdown.rows or {}
  stream.read = #stream.pieces
  return out, math.min(kept, block.height or 0, #out)
end

---@param block tenon.Block
---@param cwd string
---@return tenon.Row[], integer kept How many of the rows are drawn already.
---@return tenon.Fold?
function M.draw(block, cwd)
  if block.kind == "reply" then
    return reply(block)
  end
  local out = block.is_tight and {} or { rows.row() }
  local margin = #out
  local fold = cards[block.kind](out, block, cwd)
  return #out > margin and out or {}, 0, fold and fold.from < #out and fold or nil
end

return M
