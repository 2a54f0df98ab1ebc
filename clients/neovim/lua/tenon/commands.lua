-- The subcommands of :Tenon. The daemon's slash commands are subcommands too, and some of these are slash commands.
local attention = require("tenon.view.attention")
local changes = require("tenon.editor.changes")
local context = require("tenon.context")
local jobs = require("tenon.menus.jobs")
local link = require("tenon.link")
local models = require("tenon.menus.models")
local panel = require("tenon.view.panel")
local prompt = require("tenon.prompt")
local proposal = require("tenon.view.proposal")
local questions = require("tenon.questions")
local queue = require("tenon.menus.queue")
local session = require("tenon.session")
local sessions = require("tenon.menus.sessions")
local task = require("tenon.task")
local text = require("tenon.text")
local ui = require("tenon.ui")
require("tenon.view.highlights")
require("tenon.view.keys")

local M = {}

---@alias tenon.Run async fun(words: string, range?: integer[])

---@class tenon.Command
---@field [1] tenon.Run
---@field slash? string Its description, if it also works in the prompt.
---@field values? string[] What completes after it.

---@async
local function open()
  panel.focus(true)
  session.ensure()
end

---@type tenon.Run
local function add(words, range)
  context.add(words, range)
  open()
end

---@type tenon.Run
local function ask(words, range)
  if words == "" then
    return (range and add or open)(words, range)
  end
  local subject = range and context.buffer(range)
  panel.open()
  prompt.send(subject and words .. (subject:find("\n") and "\n" or " ") .. subject or words)
end

---@type tenon.Run
local function edit(words, range)
  local place = context.lines_to_edit(range or { vim.fn.line("."), vim.fn.line(".") })
  local instruction = words ~= "" and words or ui.input("Edit")
  if instruction then
    prompt.send(("/in-place %s %s"):format(place, instruction), { steer = false })
  end
end

---@param run function
---@param first any Its first argument. The words and the range follow.
---@return tenon.Run
local function with(run, first)
  return function(words, range)
    run(first, words, range)
  end
end

---@async
---@param name "undo"|"redo"
---@param words string
local function revert(name, words)
  sessions.ensure_changer(name == "redo")
  prompt.send(vim.trim(("/%s %s"):format(name, words)))
end

---@async
local function review()
  sessions.ensure_changer()
  changes.list()
end

---@async
local function new()
  panel.focus(true)
  session.change(session.create)
end

---@type tenon.Run
local function earlier(words)
  repeat
    session.load_earlier()
  until words ~= "all" or not session.now.before
end

local function copy()
  local reply = session.now.transcript:last(function(block)
    return block.kind == "reply"
  end)
  local lines = text.lines(table.concat(task.need(reply, "there is no reply yet.").pieces))
  for _, register in ipairs(vim.fn.has("clipboard") == 1 and { '"', "+" } or { '"' }) do
    vim.fn.setreg(register, lines, "l")
  end
  task.tell(text.counted(#lines, "line") .. " yanked.")
end

---@param method string
---@return tenon.Run
local function if_attached(method)
  return function()
    if session.now.id and link.is_up() then
      session.call(method)
    end
  end
end

local scopes = { "file", "all" }

-- stylua: ignore
---@type table<string, tenon.Command>
local commands = {
  open = { open },
  close = { panel.close },
  toggle = { function() (panel.is_open() and panel.close or open)() end },
  ask = { ask },
  add = { add, values = context.kinds },
  edit = { edit },
  interrupt = { if_attached("session/cancel") },
  stop = { if_attached("_tenon/stop"), slash = "End the turn, the queue and the jobs" },

  allow = { attention.once_seen(with(questions.decide, true)) },
  deny = { with(questions.decide, false) },
  answer = { attention.once_seen(questions.answer) },
  diff = { function(words) (words == "close" and proposal.dismiss or proposal.open)() end, values = { "close" } },

  changes = { review, slash = "List the changes, to keep or reject" },
  next = { with(changes.jump, true) },
  prev = { with(changes.jump, false) },
  keep = { changes.keep, values = scopes },
  reject = { changes.reject, values = scopes },
  undo = { with(revert, "undo") },
  redo = { with(revert, "redo") },

  new = { new, slash = "Start a new session; this one runs on" },
  continue = { with(session.change, sessions.continue), slash = "Go to this folder's last session" },
  sessions = { sessions.choose, slash = "Go to another session" },
  search = { sessions.search, slash = "Search all sessions" },
  branches = { sessions.pick_branch, slash = "Go to another branch" },
  rewind = { sessions.rewind, slash = "Go back to an earlier message" },
  history = { sessions.history, slash = "Take an earlier message into the prompt" },
  earlier = { earlier, values = { "all" } },
  queue = { queue.pick, slash = "Change the messages that wait" },
  jobs = { jobs.pick, slash = "Watch, type into or stop commands" },
  copy = { copy, slash = "Yank the last reply" },
  login = { models.log_in, slash = "Store a provider's key" },
  keys = { function() vim.cmd.help("tenon-keys") end, slash = "List the keys" },
}

-- With words after them, these are the daemon's.
local menus_only = { branches = true, queue = true }

---@return table<string, tenon.Command> commands With one for each of the daemon's options.
local function all()
  local options = { mode = {}, model = {}, effort = {} }
  for _, option in ipairs(session.now.options) do
    options[option.configId] = option.options
  end
  local found = vim.tbl_extend("error", {}, commands)
  for name, choices in pairs(options) do
    local values = vim.tbl_map(function(choice)
      return choice.value
    end, choices)
    found[name] = found[name] or { with(models.choose, name), slash = "Choose the " .. name, values = values }
  end
  return found
end

---@param name string
---@param words string
---@return tenon.Command?
local function find(name, words)
  return not (menus_only[name] and words ~= "") and all()[name] or nil
end

---@return table<string, string> descriptions Of the slash commands, by name.
function M.slashes()
  local found = {}
  for _, command in ipairs(session.now.commands) do
    found[command.name] = command.description
  end
  for name, command in pairs(all()) do
    found[name] = command.slash or found[name]
  end
  return found
end

---@param message string
---@return (async fun())? run If it is a slash command for the plugin.
function M.of_slash(message)
  local name, words = vim.trim(message):match("^/(%S+)%s*(.*)")
  local command = name and find(name, words)
  return command and command.slash and function()
    command[1](words)
  end or nil
end

---@param line string
---@param range? integer[]
function M.run(line, range)
  local name, words = vim.trim(line):match("^(%S*)%s*(.*)")
  task.run(function()
    local command = find(name ~= "" and name or range and "add" or "open", words)
    if command then
      return command[1](words, range)
    end
    session.ensure()
    link.call("_tenon/daemon/status") -- The list of commands follows the session, so it is here by now.
    if not M.slashes()[name] then
      task.fail(("there is no command %s. To send a message, use :Tenon ask."):format(name))
    end
    panel.open()
    prompt.send(vim.trim(("/%s %s"):format(name, words == "%" and vim.fn.expand("%:p") or words)))
  end)
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local name = line:match("T%w*%s+(%S+)%s")
  local found = name and vim.list_slice((all()[name] or {}).values or {})
    or vim.tbl_keys(vim.tbl_extend("force", M.slashes(), all()))
  found = vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, found)
  table.sort(found)
  return vim.list_extend(found, (name == "add" or name == "pin") and vim.fn.getcompletion(lead, "file") or {})
end

return M
