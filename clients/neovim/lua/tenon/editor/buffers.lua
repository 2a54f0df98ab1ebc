-- Buffers that hold files, and changing them for the daemon.
local config = require("tenon.config")
local patch = require("tenon.patch")

local api = vim.api
local M = {}

---@param name string
---@return boolean is_a_file_that_the_daemon_sees
function M.is_shared(name)
  return vim.startswith(name, "/") and not config.get("host")
end

---@param buffer integer
---@return string? path Nothing for a terminal, a help page or the like, nor if the project is on another machine.
function M.path_of(buffer)
  local name = api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == "" and api.nvim_buf_get_name(buffer) or ""
  return M.is_shared(name) and name or nil
end

---@param path string
---@return string
function M.real(path)
  return vim.uv.fs_realpath(path) or path
end

---@return table<string, integer> buffers By real path.
function M.all()
  local all = {}
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    local path = M.path_of(buffer)
    if path then
      all[M.real(path)] = buffer
    end
  end
  return all
end

---@param path string
---@return integer?
function M.of(path)
  return M.all()[M.real(path)]
end

---@param buffer integer
---@return integer bytes
function M.size(buffer)
  return api.nvim_buf_get_offset(buffer, api.nvim_buf_line_count(buffer))
end

---Every line ends in a newline, whatever the file's format: writing the buffer restores that.
---@param buffer integer
---@return string
function M.text(buffer)
  local lines = table.concat(api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
  return lines == "" and "" or lines .. "\n"
end

---Changes only the lines that differ, so that marks and the cursor stay, as one step of undo.
---@param buffer integer
---@param new string
function M.replace(buffer, new)
  local old = M.text(buffer)
  new = (new == "" or vim.endswith(new, "\n")) and new or new .. "\n"
  local lines, hunks = vim.split(new, "\n", { plain = true }), patch.between(old, new, 0)
  api.nvim_buf_call(buffer, function()
    vim.cmd("let &l:undolevels = &l:undolevels") -- Ends the step that the user's typing is in.
    for index = #hunks, 1, -1 do
      local hunk = hunks[index]
      local added, removed = patch.tally({ hunk })
      local last = old == "" and 1 or hunk.old_line - 1 + removed
      api.nvim_buf_set_lines(
        buffer,
        hunk.old_line - 1,
        last,
        true,
        vim.list_slice(lines, hunk.new_line, hunk.new_line + added - 1)
      )
    end
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---@param path string
---@return string? fileformat By its first line.
local function format_of(path)
  local file = io.open(path, "rb")
  local start = file and file:read(4096) or ""
  if file then
    file:close()
  end
  local at = start:find("\n", 1, true)
  return at and (start:sub(at - 1, at - 1) == "\r" and "dos" or "unix")
end

---Takes in what is on disk, unless the buffer has unsaved changes or the command-line window is open. It never asks.
---@param buffer integer
function M.reload(buffer)
  local path = M.path_of(buffer)
  if not path or vim.bo[buffer].modified or vim.fn.filereadable(path) == 0 or vim.fn.getcmdwintype() ~= "" then
    return
  end
  api.nvim_buf_call(buffer, function()
    -- :checktime would ask about a file that is new, and would keep line endings that the file no longer has.
    local may_be_new = M.size(buffer) <= 1
    if may_be_new or (format_of(path) or vim.bo.fileformat) ~= vim.bo.fileformat then
      return vim.cmd("silent edit")
    end
    local was_set = vim.o.autoread
    vim.bo.autoread = true
    pcall(vim.cmd --[[@as function]], "silent checktime " .. buffer)
    vim.cmd(was_set == vim.go.autoread and "set autoread<" or was_set and "setlocal autoread" or "setlocal noautoread")
  end)
end

return M
