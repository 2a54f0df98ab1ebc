-- What stands above and below the conversation: a greeting, to-dos, the queue and the question that waits.
local Markdown = require("tenon.view.markdown")
local questions = require("tenon.questions")
local queue = require("tenon.menus.queue")
local rows = require("tenon.view.rows")
local session = require("tenon.session")
local text = require("tenon.text")

local M = {}

-- The start of a longer question may be off the screen.
local longest_at_a_glance = 12

---@param ... string Keys and what they do, in turn.
---@return tenon.Row
local function hints(...)
  local words, pieces = { ... }, {}
  for index = 1, #words, 2 do
    vim.list_extend(pieces, { "  ", { words[index], "TenonKey" }, { " " .. words[index + 1], "TenonDim" } })
  end
  return rows.row(unpack(pieces))
end

---@return tenon.Row[]
function M.head()
  if session.now.before then
    return { rows.with(hints("<CR>", "loads earlier messages"), { action = session.load_earlier }) }
  end
  return { rows.row({ "tenon", "TenonAccent" }, { " in " .. vim.fn.fnamemodify(session.now.cwd, ":~"), "TenonDim" }) }
end

local todo_styles = {
  completed = { "  ✓ ", "TenonOk", "TenonDim" },
  in_progress = { "  ▸ ", "TenonAccent", "TenonTool" },
  pending = { "  ○ ", "TenonDim" },
}

---@param out tenon.Row[]
local function add_todos(out)
  local todos = session.now.todos
  local done = #vim.tbl_filter(function(todo)
    return todo.status == "completed"
  end, todos)
  if done == #todos then
    return
  end
  local goal = session.now.goal ~= session.now.title and text.summary(session.now.goal or "", 80) or ""
  local heading = ("To do: %d of %d done"):format(done, #todos) .. (goal ~= "" and " · " .. goal or "")
  vim.list_extend(out, { rows.row(), rows.row({ heading, "TenonDim" }) })
  for index, todo in ipairs(todos) do
    local function toggle()
      local changed = vim.tbl_map(function(each)
        return { content = each.content, status = each.status }
      end, todos)
      changed[index].status = todo.status == "completed" and "pending" or "completed"
      session.call("_tenon/todos/set", { todos = changed })
    end
    local mark, mark_style, style = unpack(todo_styles[todo.status] or todo_styles.pending)
    table.insert(out, rows.with(rows.row({ mark, mark_style }, { todo.content, style }), { action = toggle }))
  end
end

---@param out tenon.Row[]
local function add_queue(out)
  for index, message in ipairs(session.now.queue) do
    out[#out + 1] = index == 1 and rows.row() or nil
    local row =
      rows.row({ ("↳ %s: "):format(queue.state_of(message)), "TenonAccent" }, text.summary(message.text, 100))
    function row.action()
      queue.act_on(message)
    end
    table.insert(out, row)
  end
end

---@param out tenon.Row[]
---@param question tenon.Question
local function add_details(out, question)
  local call, details = question.call, question.details
  if question.is_inquiry or call and call.kind == "switch_mode" then
    Markdown.new(out):add(details)
  elseif call and call.command then
    -- The details hold the command, and any warnings around it.
    local from, to = ("\n" .. details):find("\n" .. call.command, 1, true)
    rows.add_lines(out, text.lines(from and details:sub(1, from - 1) or details), "TenonWarning")
    for _, line in ipairs(text.lines(call.command)) do
      table.insert(out, { text = "  " .. line, band = "TenonCode" })
    end
    rows.add_lines(out, text.lines(to and vim.trim(details:sub(to)) or ""), "TenonWarning")
  elseif not vim.endswith(question.title, details) then
    rows.add_lines(out, text.lines(details), call and "TenonWarning")
  end
  rows.add_patches(out, call and call.patches or {}, session.now.cwd)
end

---@param out tenon.Row[]
local function add_question(out)
  local question, count = questions.first()
  if not question then
    return
  end
  local call = question.call
  local title = call and call.command and "Run this command" or question.title
  local place = count > 1 and (" (1 of %d)"):format(count) or ""
  vim.list_extend(out, { rows.row(), rows.row({ "? " .. title, "TenonQuestion" }, { place, "TenonDim" }) })
  local start = #out
  add_details(out, question)
  local length = #out - start
  table.insert(out, rows.row())
  if length > longest_at_a_glance then
    table.insert(out, rows.row({ ("↑ %s: %d lines in all"):format(title, length), "TenonQuestion" }))
  end
  for number, choice in ipairs(question.choices) do
    local row = rows.row({ ("  %d. "):format(number), "TenonKey" }, choice.label)
    function row.action()
      questions.choose(question, choice)
    end
    table.insert(out, row)
  end
  if question.is_inquiry then
    table.insert(out, hints("ga", "answer", "gn", "skip"))
  elseif call and #call.patches > 0 then
    table.insert(out, hints("gy", "yes", "gn", "no", "ga", "choose", "gd", "diff"))
  else
    table.insert(out, hints("gy", "yes", "gn", "no", "ga", "choose"))
  end
end

---@return tenon.Row[]
function M.foot()
  local out = {}
  if #session.now.transcript.blocks == 2 then
    out = { rows.row(), hints("<C-s>", "sends", "@", "files", "/", "commands", "g?", "keys") }
    if session.now.id and not session.value("model") then
      vim.list_extend(out, { rows.row(), hints(":Tenon model", "sets up a model") })
    end
  end
  add_todos(out)
  add_queue(out)
  add_question(out)
  table.insert(out, rows.row()) -- A cursor on this last line follows the conversation.
  return out
end

return M
