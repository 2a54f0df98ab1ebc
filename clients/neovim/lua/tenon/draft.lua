-- The buffer in which a message is written.
local config = require("tenon.config")
local completion = require("tenon.completion")
local events = require("tenon.events")
local is_utf8 = require("tenon.text").is_utf8
local link = require("tenon.link")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")

local api = vim.api
local M = {}

local buffer = -1
local attachments = {} ---@type table<string, table> ACP's blocks, by the label that stands for each in the text.
local is_warm = false

---@return string
function M.text()
  local text = api.nvim_buf_is_loaded(buffer) and table.concat(api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") or ""
  return text:find("%S") and text or ""
end

local function changed()
  if not is_warm and session.now.id and M.text() ~= "" then
    is_warm = true
    link.notify("_tenon/typing", { sessionId = session.now.id })
  end
  events.emit("draft")
end

---@return string path Where this folder's unsent text waits while there is no buffer for it.
local function shelf()
  local place = config.get("host") or session.editor_folder()
  return ("%s/tenon-drafts/%s"):format(vim.fn.stdpath("state"), vim.fn.sha256(place))
end

-- It appends, as another Neovim may have left some too.
local function put_away()
  if M.text() ~= "" then
    vim.fn.mkdir(vim.fs.dirname(shelf()), "p", "0o700")
    vim.fn.writefile(vim.fn.getbufline(buffer, 1, api.nvim_buf_line_count(buffer)), shelf(), "a")
  end
end

local function take_back()
  if vim.fn.filereadable(shelf()) == 1 then
    vim.fn.setbufline(buffer, 1, vim.fn.readfile(shelf()))
    vim.fn.delete(shelf())
  end
end

---@param makes? boolean If there is none.
---@return integer
function M.buffer(makes)
  if makes and not api.nvim_buf_is_loaded(buffer) then
    buffer = scratch.new("prompt", { textwidth = 0 })
    take_back()
    events.autocmd("BufUnload", put_away, buffer)
    events.autocmd({ "TextChanged", "TextChangedI" }, changed, buffer)
    events.autocmd("BufWinEnter", function()
      scratch.style({ fillchars = "eob: ", foldenable = false })
    end, buffer)
    completion.attach(buffer)
  end
  return buffer
end

---@param text string
function M.set(text)
  api.nvim_buf_call(M.buffer(true), function()
    vim.cmd("let &l:undolevels = &l:undolevels") -- So `u` brings back what was there.
    api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, "\n", { plain = true }))
  end)
  is_warm = false
  events.emit("draft")
end

---@param text string A word, or whole lines.
function M.append(text)
  M.buffer(true)
  local before = M.text()
  local separator = text:find("\n") and "\n" or " "
  local is_apart = before == "" or vim.endswith(before, "\n") or vim.endswith(before, separator)
  M.set(before .. (is_apart and "" or separator) .. text .. separator)
end

---Gives back a message that was not sent, before whatever has been typed since.
---@param text string
function M.restore(text)
  M.buffer(true)
  M.set(M.text() == "" and text or text .. "\n" .. M.text())
end

---It is sent for as long as its label is in the text.
---@param name string
---@param bytes string
function M.attach(name, bytes)
  local label = ("[%s #%d]"):format(name, vim.tbl_count(attachments) + 1)
  local is_text = is_utf8(bytes) and not bytes:find("%z") and not vim.startswith(bytes, "%PDF")
  local resource = is_text and { uri = name, text = bytes } or { uri = name, blob = vim.base64.encode(bytes) }
  attachments[label] = { type = "resource", resource = resource }
  M.append(label)
end

---@param text string
---@return table[] content In ACP's blocks.
function M.content_of(text)
  local content = {}
  for label, block in vim.spairs(attachments) do
    content[#content + 1] = text:find(label, 1, true) and block or nil
  end
  table.insert(content, { type = "text", text = text })
  return content
end

return M
