-- The session's options, and setting up a model.
local link = require("tenon.link")
local session = require("tenon.session")
local task = require("tenon.task")
local ui = require("tenon.ui")

local M = {}

---@async
---@param name string
---@param value string
local function set(name, value)
  local now = session.now
  now.options = session.call("session/set_config_option", { configId = name, value = value }).configOptions
end

---@param model table As in `_tenon/models/list`.
---@return tenon.Item
local function item_of(model)
  local parts, window = { model.name }, model.context or model.largest_context
  parts[#parts + 1] = window and ("%dk"):format(window / 1000)
  if (model.input_price or 0) > 0 and model.output_price then
    table.insert(parts, ("$%.3g in, $%.3g out"):format(model.input_price, model.output_price))
  end
  return {
    ui.marked(table.concat(parts, " · "), model.name == session.value("model")),
    function()
      set("model", model.name)
    end,
  }
end

---@async
---@param provider string
local function pick_model_of(provider)
  local list = link.call("_tenon/models/list", { provider = provider, all = true })
  if #list.models == 0 then
    task.fail(list.problems[1] or ("%s lists no models. :Tenon model %s/ID takes any."):format(provider, provider))
  end
  ui.menu("Model", vim.tbl_map(item_of, list.models))
end

---@async
---@param provider string
local function store_key(provider)
  local address = link.call("_tenon/auth/login", { provider = provider }).address
  local key = ui.secret(("Key for %s (sent only to %s)"):format(provider, address))
  if key then
    local change = link.call("_tenon/auth/login", { provider = provider, key = key })
    local stored = ("The key is stored in %s."):format(change.file or "the system's keyring")
    session.note(table.concat(vim.list_extend({ stored }, change.warnings), "\n"))
    pick_model_of(provider)
  end
end

---@async
---@param provider? string
function M.log_in(provider)
  session.ensure()
  if provider and provider ~= "" then
    return store_key(provider)
  end
  ui.pick("Provider", link.call("_tenon/auth/list").providers, tostring, store_key)
end

---@async
---@param models table[]
local function pick_model(models)
  local items = vim.tbl_map(item_of, models)
  table.insert(items, { ui.marked("Paste an API key"), M.log_in })
  table.insert(items, {
    ui.marked("Run a model on this machine (it asks before it downloads)"),
    function()
      pick_model_of("local")
    end,
  })
  ui.menu("Model", items)
end

---On the first run, has the user choose one.
---@async
function M.ensure()
  if session.value("model") then
    return
  end
  local list = link.call("_tenon/models/list")
  if not list.must_choose then
    return
  end
  pick_model(list.models)
  if not session.value("model") then
    task.fail("a model is needed first. :Tenon model sets one up.")
  end
end

-- The modes that ask about nothing are only reached by name.
local cycle = { ask = "accept-edits", ["accept-edits"] = "auto", auto = "plan" }

---@async
---@param name string
---@param value string Empty for a list.
function M.choose(name, value)
  session.ensure()
  if name == "mode" and value == "next" then
    set(name, cycle[session.value(name)] or "ask")
  elseif value ~= "" then
    set(name, value)
  elseif name == "model" then
    pick_model(link.call("_tenon/models/list", { all = true }).models)
  else
    local option = task.need(session.option(name), "choose a model first.")
    ui.pick(option.name, option.options, function(choice)
      local description = choice.description and " · " .. choice.description or ""
      return ui.marked(choice.value .. description, choice.value == option.currentValue)
    end, function(choice)
      set(name, choice.value)
    end)
  end
end

return M
