-- Coroutines, so that code which waits for the daemon or the user reads from top to bottom.
local M = {}

---@class tenon.Failure
---@field message string
---@field code? integer JSON-RPC's.

---@param message string
---@param level? integer
function M.tell(message, level)
  vim.notify("tenon: " .. message, level or vim.log.levels.INFO)
end

---Ends the task, with words for the user.
---@param message string
function M.fail(message)
  error({ message = message })
end

---Ends the task unless there is a value.
---@generic T
---@param value T|nil
---@param message string
---@return T
function M.need(value, message)
  if not value then
    M.fail(message)
  end
  return value
end

---Ends the task if the list is empty.
---@generic T
---@param list T[]
---@param message string
---@return T[]
function M.some(list, message)
  M.need(list[1], message)
  return list
end

---@async
---@param work async fun(...)
---@return tenon.Failure?
function M.try(work, ...)
  local ok, problem = xpcall(work, debug.traceback, ...)
  return not ok and (type(problem) == "table" and problem or { message = problem }) or nil
end

---@param problem tenon.Failure|string A string is a fault of the plugin's.
function M.report(problem)
  if type(problem) == "table" then
    M.tell(problem.message, vim.log.levels.WARN)
  else
    M.tell(tostring(problem), vim.log.levels.ERROR)
  end
end

---@param thread thread
local function step(thread, ...)
  local ok, problem = coroutine.resume(thread, ...)
  if not ok then
    M.report(type(problem) == "table" and problem or debug.traceback(thread, problem))
  end
end

---@param work async fun(...)
function M.run(work, ...)
  step(coroutine.create(work), ...)
end

---@param work async fun(...)
---@return function starter
function M.wrap(work)
  return function(...)
    M.run(work, ...)
  end
end

---Waits until `start` has called its argument, which it must do once, and later.
---@async
---@param start fun(done: function)
---@return any ...
function M.await(start)
  local thread = coroutine.running()
  start(function(...)
    step(thread, ...)
  end)
  return coroutine.yield()
end

---@async
---@param milliseconds integer
function M.pause(milliseconds)
  M.await(function(done)
    vim.defer_fn(done, milliseconds)
  end)
end

---@async
---@param command string[]
---@return vim.SystemCompleted
function M.system(command)
  return M.await(function(done)
    vim.system(command, {}, vim.schedule_wrap(done))
  end)
end

---A call that overlaps another waits for its end. They go on in the order in which they came.
---@param work async fun(...)
---@return async fun(...)
function M.one_at_a_time(work)
  local waiting ---@type function[]?
  return function(...)
    while waiting do
      M.await(function(done)
        table.insert(waiting, done)
      end)
    end
    local others = {}
    waiting = others
    local problem = M.try(work, ...)
    waiting = nil
    for _, done in ipairs(others) do
      vim.schedule(done)
    end
    if problem then
      error(problem)
    end
  end
end

---The function that it returns has `work` run after `delay` milliseconds, once for all calls until then.
---@param delay integer
---@param work fun()
---@return fun()
function M.batched(delay, work)
  local is_due = false
  return function()
    if not is_due then
      is_due = true
      vim.defer_fn(function()
        is_due = false
        work()
      end, delay)
    end
  end
end

---Long work stops when the function that it returns says so, and goes on after the editor has had its turn.
---@return fun(): boolean is_spent
function M.slice()
  local deadline = vim.uv.hrtime() + 2e6
  return function()
    return vim.uv.hrtime() > deadline
  end
end

return M
