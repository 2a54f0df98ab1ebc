-- What happens out of the user's sight.
local chat = require("tenon.view.chat")
local events = require("tenon.events")
local panel = require("tenon.view.panel")
local proposal = require("tenon.view.proposal")
local questions = require("tenon.questions")
local scratch = require("tenon.view.scratch")
local task = require("tenon.task")
local text = require("tenon.text")

local M = {}

---Nothing is allowed unseen.
---@param answer tenon.Run
---@return tenon.Run
function M.once_seen(answer)
  return function(words)
    local question = questions.current()
    if not panel.shows_end() and not proposal.is_in_view() then
      panel.open()
      chat.follow(assert(scratch.window_of(chat.buffer())))
      question.shown_at = vim.uv.now()
      task.fail("here is the question. Read it, then answer again.")
    end
    answer(words)
  end
end

-- With the panel closed, these would go unnoticed.
events.on("Question", function(question)
  vim.schedule(function()
    if questions.first() and not panel.is_open() and not proposal.is_in_view() then
      task.tell(text.summary(question.title, 50) .. "? :Tenon shows it.", vim.log.levels.WARN)
    end
  end)
end)

events.on("TurnEnd", function(ended)
  if not panel.is_open() then
    task.tell(text.summary(ended.error or "the turn has ended.", 200), ended.error and vim.log.levels.WARN)
  end
end)

return M
