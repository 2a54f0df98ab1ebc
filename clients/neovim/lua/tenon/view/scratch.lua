-- What the plugin's own buffers and windows have in common.
local config = require("tenon.config")

local M = {}

---@param name string
---@param options? table<string, any>
---@return integer buffer
function M.new(name, options)
  local buffer = vim.api.nvim_create_buf(false, true)
  for _, other in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(other) == "tenon://" .. name then
      vim.api.nvim_buf_delete(other, { force = true }) -- Left by :bdelete, or restored from a session file.
    end
  end
  vim.api.nvim_buf_set_name(buffer, "tenon://" .. name)
  for option, value in pairs(options or {}) do
    vim.bo[buffer][option] = value
  end
  return buffer
end

local plain = {
  number = false,
  relativenumber = false,
  signcolumn = "no",
  foldcolumn = "0",
  statuscolumn = "",
  colorcolumn = "",
  cursorline = false,
  list = false,
  spell = false,
  diff = false,
  scrollbind = false,
  cursorbind = false,
  wrap = true,
  linebreak = true,
  breakindent = true,
}

---Sets the current window's options, for as long as it shows this buffer.
---@param options table<string, any>
function M.style(options)
  for name, value in pairs(vim.tbl_extend("force", plain, options)) do
    vim.api.nvim_set_option_value(name, value, { scope = "local" })
  end
end

---@param buffer integer
---@return boolean
function M.is_ours(buffer)
  return vim.startswith(vim.api.nvim_buf_get_name(buffer), "tenon://")
end

---@param buffer integer
---@return integer? window In this tab page.
function M.window_of(buffer)
  local window = vim.api.nvim_buf_is_loaded(buffer) and vim.fn.bufwinid(buffer) or -1
  return window ~= -1 and window or nil
end

---@param window integer
---@return boolean
local function is_for_files(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  return vim.bo[buffer].buftype == "" and vim.api.nvim_win_get_config(window).relative == ""
end

---@return integer? window The one in which the user was last at work on a file.
function M.file_window()
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(is_for_files)
end

---@param path string
---@param line? integer
function M.open_file(path, line)
  local window = M.file_window() or vim.api.nvim_open_win(0, false, { split = "left", win = -1 })
  local buffer = vim.fn.bufadd(config.get("host") and require("tenon.remote").url_of(path) or path)
  vim.api.nvim_set_current_win(window)
  vim.cmd("normal! m'")
  vim.bo[buffer].buflisted = true
  vim.cmd("hide buffer " .. buffer)
  if line then
    vim.fn.cursor(math.max(line, 1), 1)
    vim.cmd("normal! ^zv")
  end
end

return M
