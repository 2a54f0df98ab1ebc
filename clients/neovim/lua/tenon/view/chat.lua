-- The buffer that shows the conversation. Only changed lines are written, and only visible ones are highlighted.
local Markdown = require("tenon.view.markdown")
local cards = require("tenon.view.cards")
local code = require("tenon.view.code")
local events = require("tenon.events")
local margins = require("tenon.view.margins")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")
local task = require("tenon.task")

local api = vim.api
local M = {}

local frame_time = 25
local namespace = api.nvim_create_namespace("tenon.chat")

local buffer = -1
local drawn ---@type tenon.Transcript?
local placed = {} ---@type tenon.Block[] Its blocks, as of the last painting.

---@param line integer
---@return tenon.Row?, tenon.Block?
function M.row_at(line)
  local low, high = 1, #placed
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if placed[middle].first <= line then
      low = middle
    else
      high = middle - 1
    end
  end
  local block = placed[low]
  return block and block.rows and block.rows[line - block.first + 1], block
end

---@param block tenon.Block
local function fold(block)
  if block.fold then
    local from = block.first + block.fold.from - 1
    vim.cmd(("%d,%dfold"):format(from, block.first + block.height - 1))
    if block.fold.is_open then
      vim.cmd(from .. "foldopen")
    end
  end
end

---@param block tenon.Block
---@return tenon.Row[], integer kept, tenon.Fold?
local function draw(block)
  if not margins[block.kind] then
    return cards.draw(block, session.now.cwd)
  end
  local rows, kept = margins[block.kind](), 0
  while block.rows and kept < math.min(#rows, block.height) and rows[kept + 1].text == block.rows[kept + 1].text do
    kept = kept + 1
  end
  return rows, kept
end

-- Folds are made by hand, as Neovim updates no computed fold while the user is in Insert mode.
---@param block tenon.Block
---@param windows integer[]
local function write(block, windows)
  if block.fold then -- It goes only if its lines are deleted, not if they are replaced.
    api.nvim_buf_set_lines(buffer, block.first - 1, block.first - 1 + block.height, true, {})
    block.height = 0
  end
  local kept
  block.rows, kept, block.fold = draw(block)
  local lines = {}
  for index = kept + 1, #block.rows do
    lines[index - kept] = block.rows[index].text
  end
  api.nvim_buf_set_lines(buffer, block.first - 1 + kept, block.first - 1 + (block.height or 0), true, lines)
  block.height, block.is_stale = #block.rows, false
  for _, window in ipairs(block.fold and windows or {}) do
    api.nvim_win_call(window, function()
      fold(block)
    end)
  end
end

---@param transcript tenon.Transcript
local function start_over(transcript)
  api.nvim_buf_set_lines(buffer, 0, -1, true, {})
  for _, block in ipairs(transcript.blocks) do
    block.rows, block.fold, block.height = nil, nil, block.kind == "foot" and 1 or 0
    transcript:touch(block)
  end
  drawn, placed = transcript, {}
end

---@param window integer
function M.follow(window)
  api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(buffer), 0 })
  -- After a jump, or when lines have gone, Neovim would leave the lower part empty.
  local top = vim.fn.line("w0", window)
  local filled = api.nvim_win_text_height(window, { start_row = top - 1 }).all
  if top > 1 and filled < api.nvim_win_get_height(window) - 4 and vim.fn.pumvisible() == 0 then
    api.nvim_win_call(window, function()
      vim.cmd("normal! zb")
    end)
  end
end

local function paint()
  local transcript = session.now.transcript
  if not api.nvim_buf_is_loaded(buffer) or transcript == drawn and not transcript.stale_from then
    return
  end
  local windows, is_spent = vim.fn.win_findbuf(buffer), task.slice()
  vim.bo[buffer].modifiable = true
  if transcript ~= drawn then
    start_over(transcript)
  end
  local following = vim.tbl_filter(function(window)
    return api.nvim_win_get_cursor(window)[1] == api.nvim_buf_line_count(buffer)
  end, windows)
  local blocks, from = transcript.blocks, assert(transcript.stale_from)
  local line = from > 1 and blocks[from - 1].first + (blocks[from - 1].height or 0) or 1
  transcript.stale_from = nil
  for index = from, #blocks do
    local block = blocks[index]
    placed[index], block.first = block, line
    if block.is_stale and index > from and is_spent() then
      transcript.stale_from = transcript.stale_from or index
    elseif block.is_stale then
      write(block, windows)
    end
    line = line + (block.height or 0)
  end
  vim.bo[buffer].modifiable = false
  vim.tbl_map(M.follow, following)
  if transcript.stale_from then
    vim.defer_fn(paint, 1)
  end
end

local paint_soon = task.batched(frame_time, paint)

events.on("colours", function()
  if api.nvim_buf_is_loaded(buffer) then
    api.nvim__redraw({ buf = buffer, valid = false })
  end
end)

api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, _, shown)
    return shown == buffer
  end,
  on_line = function(_, _, _, index)
    local row = M.row_at(index + 1)
    if not row then
      return
    end
    if row.band then
      local band = { end_row = index + 1, hl_group = row.band, hl_eol = true, priority = 90, ephemeral = true }
      api.nvim_buf_set_extmark(buffer, namespace, index, 0, band)
    end
    row.spans = row.spans or row.is_prose and Markdown.spans(row.text) or nil
    for _, span in ipairs(row.spans or row.fence and code.spans(row.fence, row.index) or {}) do
      local mark = { end_col = math.min(span[2], #row.text), hl_group = span[3], priority = 100, ephemeral = true }
      mark.conceal = not span[3] and "" or nil
      api.nvim_buf_set_extmark(buffer, namespace, index, math.min(span[1], #row.text), mark)
    end
  end,
})

local function enter_window()
  scratch.style({
    foldmethod = "manual",
    foldenable = true,
    foldlevel = 0,
    foldminlines = 1,
    foldtext = "",
    fillchars = "fold: ,eob: ",
    winhighlight = "Folded:TenonFolded",
    conceallevel = 2,
    concealcursor = "nc",
    scrolloff = 0,
    smoothscroll = true,
  })
  vim.cmd("normal! zE")
  vim.tbl_map(fold, placed)
  M.follow(api.nvim_get_current_win())
end

---@param makes? boolean If there is none.
---@return integer
function M.buffer(makes)
  if makes and not api.nvim_buf_is_loaded(buffer) then
    buffer, drawn, placed = scratch.new("chat", { undolevels = -1, modifiable = false }), nil, {}
    events.autocmd("BufWinEnter", enter_window, buffer)
    paint_soon()
  end
  return buffer
end

events.on("redraw", paint_soon)

events.on("standing", function()
  local transcript = session.now.transcript
  transcript:touch(transcript.blocks[#transcript.blocks])
  paint_soon()
end)

return M
