-- The daemon of another machine, which `tenon --host` reaches.
local config = require("tenon.config")
local daemon = require("tenon.daemon")
local task = require("tenon.task")

local M = {}

M.folder = nil ---@type string? The project's, once it has answered.

---@param pipe uv.uv_pipe_t
---@return string line Empty if it ended first.
---@async
local function first_line(pipe)
  local line = ""
  task.await(function(done)
    pipe:read_start(function(_, chunk)
      line = line .. (chunk or "")
      if not chunk or line:find("\n", 1, true) then
        pipe:read_stop()
        vim.schedule(done)
      end
    end)
  end)
  return line
end

---@async
---@return uv.uv_pipe_t? pipe
---@return string? problem
function M.connect()
  local program = task.need(daemon.program(), daemon.missing())
  local ends, pipe, errors = assert(vim.uv.socketpair()), assert(vim.uv.new_pipe()), assert(vim.uv.new_pipe())
  local options = { args = { "--host", config.get("host"), "acp" }, stdio = { ends[2], ends[2], errors } }
  local process ---@type uv.uv_process_t
  process = assert(vim.uv.spawn(program, options --[[@as any]], function()
    process:close()
  end))
  vim.uv.fs_close(ends[2])
  pipe:open(ends[1])
  local greeting = first_line(pipe)
  local problem = greeting == "" and vim.trim(first_line(errors)):gsub("^tenon: ", "") or nil
  errors:close()
  if problem then
    return pipe:close(), problem
  end
  M.folder = vim.json.decode(greeting).params.cwd
  return pipe
end

---@param path string
---@return string url For netrw.
function M.url_of(path)
  local host = config.get("host")
  return ("scp://%s/%s"):format(host:match("^[^:]*%b[]") or host:match("^[^:]*"), path)
end

return M
