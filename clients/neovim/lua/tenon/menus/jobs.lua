-- Background jobs, and the command that the turn waits for.
local Transcript = require("tenon.transcript")
local events = require("tenon.events")
local link = require("tenon.link")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")
local task = require("tenon.task")
local text = require("tenon.text")
local ui = require("tenon.ui")

local api = vim.api
local M = {}

local most_lines = 5000

---@class tenon.Job
---@field sessionId string
---@field id integer 0 is the command that the turn waits for.
---@field command string

---@param buffer integer A prompt buffer: the lines go above its last.
---@param lines string[]
---@param replaced integer How many of those above it they replace.
local function print_into(buffer, lines, replaced)
  api.nvim_buf_set_lines(buffer, -2 - replaced, -2, false, lines)
  api.nvim_buf_set_lines(buffer, 0, math.max(api.nvim_buf_line_count(buffer) - most_lines, 0), false, {})
  vim.bo[buffer].modified = false
end

---Follows its output in a split, where a line that is entered goes to its input.
---@async
---@param job tenon.Job
local function watch(job)
  local buffer = scratch.new(("job/%d"):format(job.id), { buftype = "prompt", bufhidden = "wipe" })
  local id, from, partial = job.id, 0, ""
  api.nvim_open_win(buffer, true, { split = "below", win = scratch.file_window() or 0, height = 12 })
  scratch.style({ winbar = text.summary(job.command, 200):gsub("%%", "%%%%") })
  vim.fn.prompt_setprompt(buffer, "> ")
  local type_line = task.wrap(function(line)
    link.call("_tenon/jobs/input", { sessionId = job.sessionId, id = id, text = line .. "\n" })
  end)
  vim.fn.prompt_setcallback(buffer, function(line)
    partial, vim.bo[buffer].modified = "", false
    type_line(line)
  end)
  -- A password is kept out of the buffer.
  local wants_secret = false
  local ask_secret = task.wrap(function()
    if wants_secret and api.nvim_get_current_buf() == buffer then
      vim.cmd.stopinsert()
      local secret = ui.secret("Password")
      if secret then
        wants_secret = false
        type_line(secret)
      end
    end
  end)
  events.autocmd("InsertEnter", ask_secret, buffer)
  repeat
    local piece = link.call("_tenon/jobs/output", { sessionId = job.sessionId, id = id, from = from, wait = true })
    if not api.nvim_buf_is_loaded(buffer) then
      return
    end
    local lines, replaced = vim.split(partial .. piece.text, "\n", { plain = true }), partial ~= "" and 1 or 0
    id, from, partial = piece.id, piece.next, lines[#lines]
    lines[#lines] = partial ~= "" and partial or nil
    local has_ended = not piece.running and piece.text == ""
    lines[#lines + 1] = has_ended and ("[%s]"):format(piece.state) or nil
    print_into(buffer, lines, replaced)
    local is_new_secret = piece.secret and not wants_secret
    wants_secret = piece.secret
    if is_new_secret and vim.fn.mode() == "i" then
      ask_secret()
    end
    task.pause(50)
  until has_ended
end

---@async
---@param job tenon.Job
local function act_on(job)
  local function request(method)
    return function()
      link.call("_tenon/jobs/" .. method, { sessionId = job.sessionId, id = job.id })
    end
  end
  ui.menu(job.command, {
    {
      "Watch it, or type into it",
      function()
        watch(job)
      end,
    },
    job.id == 0 and { "Send it to the background", request("background") } or { "Stop it", request("stop") },
  })
end

---@async
function M.pick()
  local jobs = link.call("_tenon/jobs/list").jobs
  local running = session.now.state ~= "idle"
    and session.now.transcript:last(function(block)
      return block.call and block.call.command and not Transcript.is_over(block.call) and block.call.status ~= "pending"
    end)
  if running then
    table.insert(jobs, 1, { sessionId = session.now.id, id = 0, command = running.call.command })
  end
  ui.pick("Jobs", task.some(jobs, "no job is running."), function(job)
    local owner = job.sessionId ~= session.now.id and " of another session" or ""
    return ("%s · %s"):format(
      text.summary(job.command, 100),
      job.id == 0 and "running now" or "job " .. job.id .. owner
    )
  end, act_on)
end

return M
