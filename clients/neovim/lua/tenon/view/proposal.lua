-- An edit that waits for approval: in diff mode, and in place in the file's own buffer.
local buffers = require("tenon.editor.buffers")
local chat = require("tenon.view.chat")
local config = require("tenon.config")
local events = require("tenon.events")
local marks = require("tenon.editor.marks")
local panel = require("tenon.view.panel")
local patch = require("tenon.patch")
local questions = require("tenon.questions")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")
local task = require("tenon.task")
local text = require("tenon.text")

local api = vim.api
local M = {}

local namespace = api.nvim_create_namespace("tenon.proposal")
local narrowest_pair, most_tabs = 130, 20

local question ---@type tenon.Question? The one that is shown.
local sides = {} ---@type integer[] The diff's buffers.
local marked = {} ---@type table<integer, tenon.Place[]> By buffer.
local is_floating, is_dismissed = false, false
local origin ---@type integer? The window from which the tab pages were opened.

---@return {path: string, text: string}[]
local function patches()
  return question and question.call and question.call.patches or {}
end

---The whole file, or just the hunks where it does not read as the daemon read it.
---@param file {path: string, text: string}
---@return table<tenon.Side, string[]>
local function versions_of(file)
  local hunks, buffer = patch.parse(file.text), buffers.of(file.path)
  local ok, old = pcall(vim.fn.readfile, file.path)
  old = buffer and vim.bo[buffer].modified and api.nvim_buf_get_lines(buffer, 0, -1, true) or ok and old or {}
  local versions = { old = old, new = patch.apply(old, hunks) }
  for _, side in ipairs(versions.new and {} or { "old", "new" }) do
    versions[side] = {}
    for _, hunk in ipairs(hunks) do
      table.insert(versions[side], ("@@ line %d"):format(hunk.old_line))
      vim.list_extend(versions[side], patch.side(hunk, side))
    end
  end
  return versions
end

---@param number integer Of the file.
---@param open fun(buffer: integer, side: tenon.Side): integer window
local function compare(number, open)
  local file = patches()[number]
  local versions, name = versions_of(file), text.relative(file.path, session.now.cwd)
  local place = #patches() > 1 and (" (%d of %d)"):format(number, #patches()) or ""
  for _, side in ipairs({ "old", "new" }) do
    local label = side == "old" and "current" or "proposed"
    local buffer = scratch.new(label .. "/" .. name, { bufhidden = "wipe" })
    api.nvim_buf_set_lines(buffer, 0, -1, true, versions[side])
    vim.bo[buffer].modifiable = false
    table.insert(sides, buffer)
    api.nvim_win_call(open(buffer, side), function()
      vim.bo.filetype = vim.filetype.match({ filename = file.path, buf = buffer }) or ""
      vim.cmd.diffthis()
      vim.wo[0][0].winbar = (" %s: %s%s"):format(label, text.summary(name, 200), place):gsub("%%", "%%%%")
    end)
    events.emit("buffer made", buffer, "tenon-diff")
  end
  local first = patch.parse(file.text)[1]
  for index, side in ipairs(first and { "old_line", "new_line" } or {}) do
    api.nvim_win_call(vim.fn.win_findbuf(sides[#sides - 2 + index])[1], function()
      vim.fn.cursor(patch.core(first)[side], 1)
    end)
  end
end

local function close()
  local was_inside = vim.list_contains(sides, api.nvim_get_current_buf())
  local closing = sides
  sides, is_floating = {}, false
  for _, buffer in ipairs(closing) do
    pcall(api.nvim_buf_delete, buffer, { force = true })
  end
  if was_inside and origin and api.nvim_win_is_valid(origin) then
    api.nvim_set_current_win(origin)
  end
end

function M.dismiss()
  is_dismissed = true
  close()
end

---A tab page for each file.
function M.open()
  task.some(patches(), "no edit is waiting.")
  close()
  origin = api.nvim_get_current_win()
  for number = 1, math.min(#patches(), most_tabs) do
    compare(number, function(buffer, side)
      vim.cmd((side == "old" and "tab sbuffer " or "rightbelow vertical sbuffer ") .. buffer)
      vim.cmd("setlocal number< relativenumber< signcolumn< list< conceallevel< winhighlight< fillchars<")
      return api.nvim_get_current_win()
    end)
  end
  api.nvim_set_current_win(vim.fn.win_findbuf(sides[2])[1])
end

---Over the files beside the panel. The focus stays, so no key that is on its way goes astray.
local function float()
  local beside = assert(scratch.window_of(chat.buffer()))
  local top, left = unpack(api.nvim_win_get_position(beside))
  local width = left > 0 and left - 1 or vim.o.columns - api.nvim_win_get_width(beside) - 1
  local height = vim.o.lines - vim.o.cmdheight - top - (vim.o.laststatus == 3 and 1 or 0)
  -- Diff mode takes in all of a tab page's diff windows, so the user's own would mix with these.
  local has_diff = vim.iter(api.nvim_tabpage_list_wins(0)):any(function(window)
    return vim.wo[window].diff
  end)
  if has_diff or width < 40 or height < 10 then
    return
  end
  is_floating, origin = true, api.nvim_get_current_win()
  compare(1, function(buffer, side)
    local area = { row = top, col = left > 0 and 0 or vim.o.columns - width, width = width, height = height }
    local start, size = unpack(width >= narrowest_pair and { "col", "width" } or { "row", "height" })
    local half = math.floor(area[size] / 2)
    area[start], area[size] = area[start] + (side == "new" and half or 0), side == "new" and area[size] - half or half
    local place = vim.tbl_extend("error", area, { relative = "editor", border = "none", zindex = 20 })
    local window = api.nvim_open_win(buffer, false, place)
    vim.wo[window][0].winhighlight = "NormalFloat:Normal"
    vim.wo[window][0].number = vim.go.number
    return window
  end)
end

---The diff floats while the user is in the panel.
local function place_diff()
  if is_floating and not panel.has_focus() and not vim.list_contains(sides, api.nvim_get_current_buf()) then
    close()
  elseif #patches() > 0 and config.get("preview") and panel.has_focus() and panel.is_open() and not is_dismissed then
    if not vim.iter(sides):any(api.nvim_buf_is_valid) then
      close()
      float()
    end
  end
end

local function mark_buffers()
  for buffer in pairs(marked) do
    pcall(api.nvim_buf_clear_namespace, buffer, namespace, 0, -1)
  end
  marked = {}
  for _, file in ipairs(patches()) do
    local buffer = buffers.of(file.path)
    if buffer then
      local hint = "proposed · :Tenon allow, :Tenon deny"
      marked[buffer] = marks.draw(buffer, namespace, patch.parse(file.text), "old", hint)
    end
  end
end

---Whether the user can see all of the question without the panel.
---@return boolean
function M.is_in_view()
  local visible = vim.tbl_filter(function(place)
    return place.last >= vim.fn.line("w0") and place.first <= vim.fn.line("w$")
  end, marked[api.nvim_get_current_buf()] or {})
  local is_all_here = #patches() == 1 and #visible > 0 and #visible == #patch.parse(patches()[1].text)
  return is_all_here and assert(question).details == "" or vim.list_contains(sides, api.nvim_get_current_buf())
end

events.on("questions", function()
  if questions.first() ~= question then
    question, is_dismissed = questions.first(), false
    close()
    mark_buffers()
    place_diff()
  end
end)

events.autocmd("WinEnter", function()
  if question then
    vim.schedule(place_diff)
  end
end)

events.autocmd("VimResized", function()
  if is_floating then
    close()
    place_diff()
  end
end)

return M
