-- The two windows at the side: the chat, and the prompt below it. They open and close together.
local buffers = require("tenon.editor.buffers")
local chat = require("tenon.view.chat")
local config = require("tenon.config")
local draft = require("tenon.draft")
local events = require("tenon.events")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")
local status = require("tenon.view.status")
local task = require("tenon.task")

local api = vim.api
local M = {}

local lowest, highest = 3, 14

---@return boolean
function M.is_open()
  return scratch.window_of(chat.buffer()) ~= nil
end

---Whether the end of the chat, where a question stands, is on the screen.
---@return boolean
function M.shows_end()
  local window = scratch.window_of(chat.buffer())
  return window ~= nil and vim.fn.line("w$", window) >= vim.fn.line("$", window) - 1
end

---@return boolean
function M.has_focus()
  return vim.list_contains({ chat.buffer(), draft.buffer() }, api.nvim_get_current_buf())
end

local last_status = ""
local tick

local function refresh()
  for buffer, bar in pairs({ [chat.buffer()] = status.above_chat, [draft.buffer()] = status.above_prompt }) do
    for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
      api.nvim_set_option_value("winbar", bar(api.nvim_win_get_width(window)), { win = window, scope = "local" })
    end
  end
  if status.short() ~= last_status then
    last_status = status.short()
    vim.cmd("redrawstatus!")
    events.announce("Status", { text = last_status })
  end
  if session.now.state == "running" then
    tick()
  end
end

tick = task.batched(1000, refresh)

local function fit_prompt()
  local window = scratch.window_of(draft.buffer())
  if window and M.is_open() then
    local is_long = api.nvim_buf_line_count(draft.buffer()) > highest
    local rows = is_long and highest or api.nvim_win_text_height(window, {}).all
    api.nvim_win_set_height(window, 1 + math.max(lowest, math.min(rows, highest))) -- One is the winbar's.
  end
end

function M.close()
  for _, buffer in ipairs({ draft.buffer(), chat.buffer() }) do
    local window = scratch.window_of(buffer)
    if window and not pcall(api.nvim_win_close, window, true) then
      api.nvim_win_call(window, vim.cmd.enew) -- The last window cannot close.
    end
  end
end

---@param buffer integer
---@param filetype string
---@param place vim.api.keyset.win_config
---@return integer window
local function show(buffer, filetype, place)
  local window = scratch.window_of(buffer) or api.nvim_open_win(buffer, false, place)
  vim.wo[window].winfixwidth, vim.w[window].tenon_buffer = true, buffer
  if vim.bo[buffer].filetype == "" then
    events.emit("buffer made", buffer, filetype)
    api.nvim_win_call(window, function()
      vim.bo.filetype = filetype -- Last, so that the user's autocommands can change keys and options.
    end)
  end
  return window
end

---Opens it, and leaves the cursor where it is.
---@return integer prompt_window
function M.open()
  local width = config.get("width")
  width = math.max(math.floor(width < 1 and width * vim.o.columns or width), 20)
  local above = show(chat.buffer(true), "tenon-chat", { split = config.get("side"), win = -1, width = width })
  local below = show(draft.buffer(true), "tenon-prompt", { split = "below", win = above, height = lowest + 1 })
  vim.wo[below].winfixheight = true
  refresh()
  fit_prompt()
  return below
end

---@param inserts? boolean
function M.focus(inserts)
  api.nvim_set_current_win(M.open())
  if inserts then
    vim.fn.cursor(vim.fn.line("$"), 1)
    vim.cmd("startinsert!")
  end
end

events.on({ "standing", "Changes" }, task.batched(25, refresh))
events.autocmd("WinResized", refresh)
events.on("draft", fit_prompt)

events.autocmd("WinClosed", function(event)
  local other = ({ [chat.buffer()] = draft.buffer(), [draft.buffer()] = chat.buffer() })[event.buf]
  local closing = tonumber(event.match) or -1
  if not other or not api.nvim_win_is_valid(closing) then
    return
  end
  local tab = api.nvim_win_get_tabpage(closing)
  vim.schedule(function()
    local left = {}
    for _, window in ipairs(api.nvim_tabpage_is_valid(tab) and api.nvim_tabpage_list_wins(tab) or {}) do
      left[api.nvim_win_get_buf(window)] = window
    end
    if left[other] and not left[event.buf] then
      pcall(api.nvim_win_close, left[other], true)
    end
  end)
end)

-- A file that is opened from the panel, by :edit or a picker, goes to where the files are.
events.autocmd("BufWinEnter", function(event)
  local window, own = api.nvim_get_current_win(), vim.w.tenon_buffer
  if not own or event.buf == own then
    return
  end
  vim.schedule(function()
    local path = window == api.nvim_get_current_win() and buffers.path_of(0)
    local is_half_shown = not scratch.window_of(own) and (M.is_open() or scratch.window_of(draft.buffer()))
    if path and is_half_shown and api.nvim_buf_is_loaded(own) then
      local cursor = api.nvim_win_get_cursor(0)
      vim.cmd("hide buffer " .. own)
      scratch.open_file(path, cursor[1])
      api.nvim_win_set_cursor(0, cursor)
    end
  end)
end)

-- Quitting the last file's window quits, as it would without the panel.
events.autocmd("QuitPre", function()
  local others = vim.tbl_filter(function(window)
    return not scratch.is_ours(api.nvim_win_get_buf(window)) and api.nvim_win_get_config(window).relative == ""
  end, api.nvim_tabpage_list_wins(0))
  if #others == 1 and others[1] == api.nvim_get_current_win() and draft.text() == "" then
    M.close()
  end
end)

return M
