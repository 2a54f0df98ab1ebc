-- The keys of the plugin's own buffers.
local chat = require("tenon.view.chat")
local events = require("tenon.events")
local panel = require("tenon.view.panel")
local prompt = require("tenon.prompt")
local scratch = require("tenon.view.scratch")
local session = require("tenon.session")
local task = require("tenon.task")

local function go_to_file()
  local row = vim.api.nvim_get_current_buf() == chat.buffer() and chat.row_at(vim.fn.line(".")) or {}
  local name = vim.fn.expand("<cfile>"):gsub("^@", ""):gsub("#L%d.*", "")
  local after = vim.fn.expand("<cWORD>"):match(vim.pesc(name) .. "(.*)") or ""
  local named = vim.startswith(name, "file:") and vim.uri_to_fname(name) or name
  for _, candidate in ipairs({ named, (named:gsub("[.,]+$", "")) }) do
    local path = vim.fs.normalize(candidate, { expand_env = false })
    path = vim.startswith(path, "/") and path or session.now.cwd .. "/" .. path
    if not row.line and vim.fn.filereadable(path) == 1 then
      return scratch.open_file(path, tonumber(after:match("^[:#(]L?(%d+)")))
    end
  end
  scratch.open_file(task.need(row.path, "there is no file under the cursor."), row.line)
end

---@async
local function enter()
  local row, block = chat.row_at(vim.fn.line("."))
  if row and row.action then
    if block and block.kind == "head" then
      vim.cmd("normal! 2j") -- It stays with this message while earlier ones arrive above.
    end
    row.action()
  elseif vim.fn.foldlevel(".") > 0 then
    vim.cmd("normal! za")
  end
end

---@param flags string
---@return fun()
local function to_prompt(flags)
  return function()
    vim.cmd("normal! m'")
    for _ = 1, vim.v.count1 do
      vim.fn.search("^❯ ", flags)
    end
  end
end

---@param steers boolean
---@return async fun()
local function send(steers)
  return function()
    prompt.send_draft(steers)
  end
end

local function write()
  panel.focus(true)
end

-- Many go back through a completion menu with this key, and mean no change of what is allowed.
local function back_or_next_mode()
  if vim.fn.pumvisible() == 1 then
    return vim.api.nvim_feedkeys(vim.keycode("<C-p>"), "in", false)
  end
  vim.cmd.Tenon("mode next")
end

-- The modes, the key, a subcommand or function, and what it does.
local answering = {
  { "n", "gy", "allow", "Say yes to the question" },
  { "n", "gn", "deny", "Say no to the question" },
  { "n", "ga", "answer", "Choose an answer" },
  { "n", "g?", "keys", "List the keys" },
}

local in_panel = vim.list_extend({
  { "n", "gd", "diff", "Show the proposed edit in diff mode" },
  { "n", "gf", go_to_file, "Open the file under the cursor" },
  { "n", "<C-c>", "interrupt", "Interrupt the turn" },
  { "n", "<S-Tab>", "mode next", "Go to the next mode" },
}, answering)

local keys = {
  ["tenon-chat"] = vim.list_extend({
    { "n", "<CR>", enter, "Act on this line, or open or close its fold" },
    { "n", "]]", to_prompt("W"), "Go to the next message of yours" },
    { "n", "[[", to_prompt("bW"), "Go to the previous message of yours" },
    { "n", "i", write, "Write a message" },
    { "n", "a", write, "Write a message" },
    { "n", "q", panel.close, "Close the panel" },
  }, in_panel),
  ["tenon-prompt"] = vim.list_extend({
    { "n", "<CR>", send(true), "Send; during a turn, steer it" },
    { { "n", "i" }, "<C-s>", send(true), "Send; during a turn, steer it" },
    { { "n", "i" }, "<C-q>", send(false), "Send; during a turn, queue" },
    { "n", "<C-p>", "history", "Take an earlier message" },
    { "i", "<S-Tab>", back_or_next_mode, "Go to the next mode" },
  }, in_panel),
  ["tenon-diff"] = vim.list_extend({ { "n", "q", "diff close", "Close the diff" } }, answering),
}

events.on("buffer made", function(buffer, kind)
  for _, key in ipairs(keys[kind]) do
    local action = type(key[3]) == "string" and "<Cmd>Tenon " .. key[3] .. "<CR>"
      or task.wrap(key[3] --[[@as function]])
    vim.keymap.set(key[1], key[2], action, { buffer = buffer, desc = key[4] })
  end
end)
