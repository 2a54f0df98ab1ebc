-- Finding the daemon. The program `tenon` starts or upgrades it, and knows where its socket is.
local config = require("tenon.config")
local task = require("tenon.task")
local text = require("tenon.text")

local M = {}

---@return string? program The configured one, or else a build in the checkout that holds this plugin.
function M.program()
  local name = config.get("program")
  local path = vim.fn.exepath(vim.fs.normalize(name))
  if path == "" and name == "tenon" then
    local checkout = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")
    path = vim.fn.exepath(checkout .. "/build/release/bin/tenon")
  end
  return path ~= "" and path or nil
end

---@return string
function M.missing()
  return ("cannot find the program %s. Put it on PATH, or see :help tenon-settings."):format(config.get("program"))
end

---@async
---@param ... string
---@return string output
local function run(...)
  local ended = task.system({ task.need(M.program(), M.missing()), ... })
  if ended.code ~= 0 then
    task.fail("cannot start the daemon: " .. vim.trim(ended.stderr .. ended.stdout))
  end
  return ended.stdout
end

---@async
---@return string socket
function M.start()
  run("daemon", "start")
  return vim.json.decode(run("daemon", "status", "--json")).socket
end

---@async
---@param socket string
---@return uv.uv_pipe_t?
function M.connect(socket)
  -- An address holds 107 bytes. A longer path is reached through its folder's descriptor.
  local folder = #socket > 107 and vim.uv.fs_open(vim.fs.dirname(socket), "r", 0)
  local address = folder and ("/proc/self/fd/%d/%s"):format(folder, vim.fs.basename(socket)) or socket
  local pipe = assert(vim.uv.new_pipe())
  local problem = task.await(function(done)
    pipe:connect(address, vim.schedule_wrap(done))
  end)
  if folder then
    vim.uv.fs_close(folder)
  end
  if problem then
    return pipe:close()
  end
  return pipe
end

---@return integer?
local function umask()
  local ok, status = pcall(vim.fn.readfile, "/proc/self/status")
  local digits = ok and table.concat(status):match("Umask:%s*(%d+)")
  return digits and tonumber(digits, 8) or nil
end

---What this editor's sessions run with.
---@return table
function M.hello()
  local hello = { env = vim.empty_dict(), envBase64 = vim.empty_dict(), umask = umask() }
  for name, value in pairs(vim.uv.os_environ()) do
    if text.is_utf8(value) then
      hello.env[name] = value
    else
      hello.envBase64[name] = vim.base64.encode(value)
    end
  end
  return hello
end

return M
