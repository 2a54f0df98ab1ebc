-- JSON-RPC on the daemon's socket. What arrives is emitted under its method's name, with `(params, id)`.
local config = require("tenon.config")
local daemon = require("tenon.daemon")
local events = require("tenon.events")
local remote = require("tenon.remote")
local task = require("tenon.task")
local text = require("tenon.text")

local M = {}

M.codes = { lost = 0, cancelled = -32800, not_found = -32002, unknown_method = -32601 }

local largest_frame = 32 * 2 ^ 20
local retry_delay, remote_retry_delay = 1000, 4000

local pipe ---@type uv.uv_pipe_t?
local socket ---@type string?
local problem ---@type string? Why another machine did not answer.
local last_id = 0
local waiting = {} ---@type table<integer, fun(response: table)>

---@return boolean
function M.is_up()
  return pipe ~= nil
end

---@param message table
local function write(message)
  message.jsonrpc = "2.0"
  local frame = text.to_utf8(vim.json.encode(message))
  if #frame >= largest_frame then
    task.fail("a message holds at most 32 MiB. Put it in a file, and name that.")
  end
  if pipe then
    pipe:write({ frame, "\n" })
  end
end

---It is dropped while there is no connection.
---@param method string
---@param params table
function M.notify(method, params)
  write({ method = method, params = params })
end

---@param id any
---@param result table
function M.respond(id, result)
  write({ id = id, result = result })
end

---@param id any
---@param code integer
---@param message string
function M.refuse(id, code, message)
  write({ id = id, error = { code = code, message = message } })
end

---@param frame string
local function deliver(frame)
  local message = vim.json.decode(frame, { luanil = { object = true } })
  if message.method then
    if not events.emit(message.method, message.params, message.id) and message.id then
      M.refuse(message.id, M.codes.unknown_method, "Neovim cannot do that")
    end
  elseif waiting[message.id] then
    local done = waiting[message.id]
    waiting[message.id] = nil
    done(message)
  elseif message.error then
    task.report(message.error)
  end
end

local watch_for_daemon

local function lose()
  assert(pipe):close()
  pipe = nil
  local unanswered = waiting
  local message = config.get("host") and "the connection was lost." or "the daemon has stopped."
  waiting = {}
  for _, done in pairs(unanswered) do
    done({ error = { code = M.codes.lost, message = message } })
  end
  events.emit("lost")
  watch_for_daemon()
end

---Frames are delivered a slice at a time, so that a flood of them does not hold up typing.
---@param from uv.uv_pipe_t
local function listen(from)
  local chunks, at, partial, has_ended = {}, 1, {}, false
  local drain_soon
  drain_soon = task.batched(1, function()
    local is_spent = task.slice()
    while chunks[1] and not is_spent() do
      local newline = chunks[1]:find("\n", at, true)
      table.insert(partial, chunks[1]:sub(at, newline))
      if newline then
        local frame = table.concat(partial)
        at, partial = newline + 1, {}
        xpcall(deliver, task.report, frame)
      else
        table.remove(chunks, 1)
        at = 1
      end
    end
    if chunks[1] then
      drain_soon()
    elseif has_ended and pipe == from then
      lose()
    end
  end)
  from:read_start(function(_, chunk)
    chunks[#chunks + 1] = chunk
    has_ended = not chunk
    drain_soon()
  end)
end

---Connects, if a daemon answers.
local join = task.one_at_a_time(function()
  if pipe then
    return
  end
  if config.get("host") then
    pipe, problem = remote.connect() -- The other end says hello, with its own environment.
  else
    pipe = daemon.connect(assert(socket))
    M.notify("_tenon/hello", daemon.hello())
  end
  if pipe then
    listen(pipe)
    local capabilities = { elicitation = { form = vim.empty_dict() } }
    local params = { protocolVersion = 2, info = { name = "tenon.nvim", version = "1" }, capabilities = capabilities }
    write({ id = 0, method = "initialize", params = params }) -- If it fails, so does the next request.
    events.emit("connected")
  end
end)

-- A daemon that the user has stopped is not started again, but joined once somebody else has.
watch_for_daemon = task.batched(
  retry_delay,
  task.wrap(function()
    join()
    -- More tries after a refusal could get the user banned.
    if not pipe and not (problem or ""):find("Permission denied") then
      task.pause(problem and remote_retry_delay or 0)
      watch_for_daemon()
    end
  end)
)

---Connects, and starts the daemon if need be.
M.open = task.one_at_a_time(function()
  if not pipe then
    socket = not config.get("host") and daemon.start() or nil
    join()
  end
  if not pipe then
    task.fail(problem or "the daemon does not stay up. :checkhealth tenon may say why.")
  end
end)

---Raises a `tenon.Failure` if the daemon refuses.
---@async
---@param method string
---@param params? table
---@return any result
function M.call(method, params)
  while not pipe do
    M.open()
  end
  last_id = last_id + 1
  write({ id = last_id, method = method, params = params or vim.empty_dict() })
  local response = task.await(function(done)
    waiting[last_id] = done
  end)
  if response.error then
    error(response.error)
  end
  return response.result
end

return M
