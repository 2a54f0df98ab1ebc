-- A conversation as a list of blocks, built from ACP's updates. It knows nothing of buffers.
local text = require("tenon.text")

local live_output = 4096

---@class tenon.Block
---@field kind "head"|"user"|"reply"|"thought"|"call"|"summary"|"note"|"foot"
---@field index? integer
---@field id? string
---@field text? string
---@field pieces? string[] The text of a reply or a thought. It is another list if the earlier text is void.
---@field is_live? boolean Reasoning that goes on.
---@field is_tight? boolean It follows another card, with no blank line between.
---@field highlight? string A note's.
---@field call? tenon.Call
---@field is_users? boolean A command that the user ran. Only such a call is in no log.
---@field is_stale? boolean It has changed since it was drawn.
---@field stream? {markdown: tenon.Markdown, pieces: string[], read: integer} The view's, as are the rest.
---@field rows? tenon.Row[]
---@field fold? tenon.Fold
---@field first? integer
---@field height? integer

---@class tenon.Call
---@field title string
---@field kind? string
---@field status string
---@field output string
---@field command? string
---@field path? string
---@field patches {path: string, text: string}[]

---@class tenon.Transcript
---@field blocks tenon.Block[] The first and last are the view's own.
---@field stale_from? integer The first block that has changed.
---@field private by_id table<string, tenon.Block>
local Transcript = {}
Transcript.__index = Transcript

---@return tenon.Transcript
function Transcript.new()
  local blocks = { { kind = "head", index = 1, is_stale = true }, { kind = "foot", index = 2, is_stale = true } }
  return setmetatable({ blocks = blocks, by_id = {}, stale_from = 1 }, Transcript)
end

---@param content? table[] ACP's content blocks.
---@return string
function Transcript.text_in(content)
  local parts = vim.tbl_map(function(part)
    return part.text or (part.type == "image" and "[image]" or "[attachment]")
  end, content or {})
  return table.concat(parts, "\n")
end

---@param fields table A tool call, or an update of one.
---@param call? tenon.Call
---@return tenon.Call
function Transcript.read_call(fields, call)
  call = call or { title = "", status = "pending", output = "", patches = {} }
  call.status = fields.status or call.status
  if fields.title then
    local command = fields.kind == "execute" and type(fields.rawInput) == "table" and fields.rawInput.command
    call.title, call.kind = fields.title, fields.kind
    call.path = vim.tbl_get(fields, "locations", 1, "path")
    call.command = type(command) == "string" and vim.trim(command) or nil
  end
  if fields.content then
    call.output, call.patches = "", {}
    for _, item in ipairs(fields.content) do
      if item.patch then
        table.insert(call.patches, { path = item.changes[1].path, text = item.patch.text })
      else
        call.output = call.output .. Transcript.text_in({ item.content })
      end
    end
  end
  return call
end

---@param call tenon.Call
---@return boolean
function Transcript.is_over(call)
  return call.status ~= "pending" and call.status ~= "in_progress"
end

---@param block tenon.Block
function Transcript:touch(block)
  block.is_stale = true
  self.stale_from = math.min(self.stale_from or math.huge, block.index)
end

function Transcript:end_thought()
  local last = self.blocks[#self.blocks - 1]
  if last.is_live then
    last.is_live = false
    self:touch(last)
  end
end

local cards = { call = true, thought = true }

---@param block tenon.Block
---@return tenon.Block
function Transcript:add(block)
  self:end_thought()
  local count = #self.blocks
  block.index, block.is_tight = count, cards[block.kind] and cards[self.blocks[count - 1].kind]
  table.insert(self.blocks, count, block)
  self.blocks[count + 1].index = count + 1
  self.by_id[block.id or ""] = block
  self:touch(block)
  if count == 2 then
    self:touch(self.blocks[3]) -- It holds the greeting.
  end
  return block
end

---@param message string
---@param highlight? string
function Transcript:note(message, highlight)
  self:add({ kind = "note", text = message, highlight = highlight or "TenonDim" })
end

---@private
---@param kind "user"|"reply"|"thought"|"summary"
---@param id string
---@param piece string
---@param replaces? boolean
function Transcript:write(kind, id, piece, replaces)
  local block = self.by_id[id]
  if not block and piece == "" then
    return
  end
  block = block or self:add({ kind = kind, id = id, text = "", pieces = {}, is_live = kind == "thought" })
  if kind == "user" or kind == "summary" then
    block.text = piece
  elseif replaces then
    block.pieces = { piece }
  else
    table.insert(block.pieces, piece)
  end
  self:touch(block)
end

---@private
---@param update table
---@param is_unlogged? boolean
function Transcript:update_call(update, is_unlogged)
  local block = self.by_id[update.toolCallId]
  -- Some providers use an id again.
  if update.title and (not block or Transcript.is_over(block.call)) then
    block = self:add({ kind = "call", id = update.toolCallId, is_users = is_unlogged })
  elseif not block then
    return
  end
  if update.sessionUpdate == "tool_call_update" then
    block.call = Transcript.read_call(update, block.call)
  else
    block.call.output = text.tail(block.call.output .. Transcript.text_in({ update.content.content }), live_output)
  end
  self:touch(block)
end

local endings = {
  cancelled = "Interrupted.",
  length = "The reply was cut off at the model's output limit.",
  refusal = "The model refused to answer.",
}

---@param ended {stop?: string, error?: string}
function Transcript:end_turn(ended)
  self:end_thought()
  if endings[ended.stop] then
    self:note(endings[ended.stop], "TenonWarning")
  elseif ended.error then
    self:note(ended.error, "TenonError")
  end
end

---@param update table Of a `session/update`.
---@param is_unlogged? boolean
function Transcript:update(update, is_unlogged)
  local name, id = update.sessionUpdate, update.messageId
  if name == "agent_message_chunk" or name == "agent_thought_chunk" then
    self:write(name == "agent_message_chunk" and "reply" or "thought", id, update.content.text or "")
  elseif name == "agent_message" or name == "agent_thought" then
    self:write(name == "agent_message" and "reply" or "thought", id, Transcript.text_in(update.content), true)
  elseif name == "user_message" then
    self:write("user", id, Transcript.text_in(update.content), true)
  elseif name == "tool_call_update" or name == "tool_call_content_chunk" then
    self:update_call(update, is_unlogged)
  elseif name == "compaction_update" and update.status == "completed" then
    self:write("summary", update.compactionId, Transcript.text_in(update.summary), true)
  elseif name == "compaction_update" and update.error or name == "notice" then
    self:note(update.error or update.title, "TenonWarning")
  elseif name == "state_update" and update.state == "idle" then
    self:end_turn(vim.tbl_get(update, "_meta", "tenon") or {})
  end
end

---Puts a page of `_tenon/history` before all that is there.
---@param messages {updates: table[], ended?: table}[] Newest first.
function Transcript:prepend(messages)
  local page = Transcript.new()
  for index = #messages, 1, -1 do
    for _, update in ipairs(messages[index].updates) do
      page:update(update)
    end
    page:end_turn(messages[index].ended or {})
  end
  local blocks = vim.list_extend({ self.blocks[1] }, page.blocks, 2, #page.blocks - 1)
  self.blocks = vim.list_extend(blocks, self.blocks, 2)
  for index, block in ipairs(self.blocks) do
    block.index = index
  end
  for id, block in pairs(page.by_id) do
    self.by_id[id] = self.by_id[id] or block
  end
  self:touch(self.blocks[1])
end

---@param fits fun(block: tenon.Block): any
---@return tenon.Block?
function Transcript:last(fits)
  for index = #self.blocks, 1, -1 do
    if fits(self.blocks[index]) then
      return self.blocks[index]
    end
  end
end

return Transcript
