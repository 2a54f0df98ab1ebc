-- The session's standing in a few words.
local link = require("tenon.link")
local questions = require("tenon.questions")
local review = require("tenon.editor.review")
local session = require("tenon.session")
local text = require("tenon.text")

local M = {}

---@return string? words, string? highlight
local function activity()
  if session.now.id and not link.is_up() then
    return "daemon stopped", "TenonDim"
  elseif questions.first() then
    return "needs you", "TenonQuestion"
  elseif session.now.state ~= "idle" then
    return session.now.is_compacting and "compacting" or "working", "TenonAccent"
  elseif review.count() > 0 then
    return text.counted(review.count(), "change"), "TenonOk"
  end
end

---@return string
function M.short()
  return activity() and "tenon: " .. activity() or ""
end

---@param words string
---@param highlight? string
---@return string
local function styled(words, highlight)
  return ("%%#%s#%s%%*"):format(highlight or "TenonDim", (words:gsub("%%", "%%%%")))
end

---@param width integer
---@return string winbar
function M.above_chat(width)
  local usage, figures = session.now.usage, {}
  if usage and usage.size > 0 then
    table.insert(figures, ("%d%% context"):format(math.ceil(100 * usage.used / usage.size)))
  end
  if usage and usage.cost and usage.cost.amount > 0 then
    table.insert(figures, (usage.cost.amount < 0.1 and "$%.3f" or "$%.2f"):format(usage.cost.amount))
  end
  local right = table.concat(figures, " · ")
  local title = text.summary(session.now.title or "New session", math.max(width - #right - 1, 12))
  return styled(title, "TenonTool") .. "%<%= " .. styled(right)
end

---@return string winbar
function M.above_prompt()
  local mode, choices = session.value("mode") or "", ""
  for _, option in ipairs(session.now.options) do
    if option.configId ~= "mode" and option.currentValue ~= "default" then
      choices = choices .. " · " .. text.summary(option.currentValue:match("[^/]*$"), 40)
    end
  end
  local words, highlight = activity()
  if highlight == "TenonAccent" then
    local seconds = math.floor((vim.uv.now() - session.now.busy_since) / 1000)
    words = words .. (seconds < 60 and " %ds" or " %dm"):format(seconds < 60 and seconds or seconds / 60)
  end
  local left = styled(mode, mode == "bypass" and "TenonError" or "TenonAccent") .. styled(choices)
  return left .. "%<%= " .. styled(words or "", highlight)
end

return M
