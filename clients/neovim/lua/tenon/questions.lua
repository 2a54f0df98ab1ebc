-- Approvals and the model's questions. None takes the focus: the user comes to it.
local Transcript = require("tenon.transcript")
local events = require("tenon.events")
local link = require("tenon.link")
local session = require("tenon.session")
local task = require("tenon.task")
local ui = require("tenon.ui")

local M = {}

-- A key that comes sooner was meant for something else.
local reading_time = 600

---@class tenon.Choice
---@field label string
---@field id? string An approval's option.

---@class tenon.Question
---@field id any The request's.
---@field session string
---@field title string
---@field details string
---@field choices tenon.Choice[]
---@field call? tenon.Call
---@field is_inquiry? boolean Any text answers it.
---@field shown_at? integer

local waiting = {} ---@type tenon.Question[]

---@return tenon.Question?, integer count
function M.first()
  return waiting[1], #waiting
end

---@param list tenon.Question[]
local function set(list)
  waiting = list
  local first = waiting[1]
  if first and not first.shown_at then
    first.shown_at = vim.uv.now()
    events.announce("Question", { id = session.now.id, title = first.title })
  end
  events.emit("questions")
  events.emit("standing")
end

---@param is_gone fun(question: tenon.Question): boolean
local function drop(is_gone)
  set(vim.tbl_filter(function(question)
    return not is_gone(question)
  end, waiting))
end

---@param question tenon.Question
---@param choice tenon.Choice
---@param note? string For the model.
function M.choose(question, choice, note)
  if question ~= waiting[1] then
    task.fail("that question has been answered elsewhere." .. (note and " You wrote: " .. note or ""))
  elseif vim.uv.now() - question.shown_at < reading_time then
    task.fail("this question has only just appeared. Read it, then answer again.")
  elseif choice.id then
    local meta = note and { tenon = { text = note } }
    link.respond(question.id, { outcome = { outcome = "selected", optionId = choice.id }, _meta = meta })
  elseif choice.label == "" then
    link.respond(question.id, { action = "decline" })
  else
    link.respond(question.id, { action = "accept", content = { answer = choice.label } })
  end
  set(vim.list_slice(waiting, 2))
end

---@return tenon.Question
function M.current()
  return task.need(waiting[1], "no question is waiting.")
end

---@async
---@param question tenon.Question
---@param with_note? boolean
local function pick(question, with_note)
  local items = vim.tbl_map(function(choice)
    local function choose()
      local note = with_note and ui.input("Note for the model") or nil
      if note or not with_note then
        M.choose(question, choice, note)
      end
    end
    return { choice.label, choose }
  end, question.choices)
  if not with_note then
    table.insert(items, {
      question.is_inquiry and "Something else…" or "One of these, with a note…",
      function()
        M.write(question)
      end,
    })
  end
  ui.menu(question.title, items)
end

---Answers in the user's own words.
---@async
---@param question tenon.Question
function M.write(question)
  if not question.is_inquiry then
    return pick(question, true)
  end
  local words = ui.input("Answer")
  if words then
    M.choose(question, { label = words })
  end
end

---@async
---@param words string A choice's number, an answer, or nothing for a list.
function M.answer(words)
  local question = M.current()
  local number, note = words:match("^(%d+)%s*(.*)")
  local choice = question.choices[tonumber(number)]
  if choice and not (question.is_inquiry and note ~= "") then
    M.choose(question, choice, note ~= "" and note or nil)
  elseif words == "" then
    (#question.choices > 0 and pick or M.write)(question)
  elseif question.is_inquiry then
    M.choose(question, { label = words })
  else
    task.fail(("expected a number from 1 to %d, and perhaps a note."):format(#question.choices))
  end
end

---The plain yes or no.
---@async
---@param allows boolean
---@param note string
function M.decide(allows, note)
  local question = M.current()
  if not question.is_inquiry then
    M.choose(question, { label = "", id = allows and "allow" or "reject" }, note ~= "" and note or nil)
  elseif allows then
    M.answer(note)
  else
    M.choose(question, { label = "" })
  end
end

---@param question tenon.Question
local function add(question)
  if question.session == session.now.id then
    set(vim.list_extend(waiting, { question }))
  end
end

events.on("session/request_permission", function(params, id)
  local call = params.subject and params.subject.toolCall
  add({
    id = id,
    session = params.sessionId,
    title = params.title,
    details = params.description or "",
    call = call and Transcript.read_call(call),
    choices = vim.tbl_map(function(option)
      return { label = option.name, id = option.optionId }
    end, params.options),
  })
end)

events.on("elicitation/create", function(params, id)
  local parts = vim.tbl_get(params, "_meta", "tenon") or {}
  add({
    id = id,
    session = params.sessionId,
    title = "The model asks",
    details = parts.question or params.message,
    is_inquiry = true,
    choices = vim.tbl_map(function(label)
      return { label = label }
    end, parts.choices or {}),
  })
end)

events.on("$/cancel_request", function(params)
  link.refuse(params.requestId, link.codes.cancelled, "withdrawn")
  drop(function(question)
    return question.id == params.requestId
  end)
end)

events.on({ "Session", "lost" }, function()
  drop(function(question)
    return question.session ~= session.now.id or not link.is_up()
  end)
end)

return M
