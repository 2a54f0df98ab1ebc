-- All that runs at start-up. The rest loads on first use.
if vim.g.loaded_tenon then
  return
end
vim.g.loaded_tenon = true

vim.api.nvim_create_user_command("Tenon", function(given)
  require("tenon.commands").run(given.args, given.range > 0 and { given.line1, given.line2 } or nil)
end, {
  desc = "The tenon coding agent",
  nargs = "*",
  range = true,
  complete = function(lead, line)
    return require("tenon.commands").complete(lead, line)
  end,
})

local names = "toggle new sessions interrupt answer allow deny diff changes next prev keep reject undo"
for name in names:gmatch("%S+") do
  vim.api.nvim_set_keymap("n", "<Plug>(tenon-" .. name .. ")", "<Cmd>Tenon " .. name .. "<CR>", { noremap = true })
end
-- In Visual mode the colon brings the range.
for _, mode in ipairs({ "n", "x" }) do
  for _, name in ipairs({ "add", "ask", "edit" }) do
    local keys = ":Tenon " .. name .. "<CR>"
    vim.api.nvim_set_keymap(mode, "<Plug>(tenon-" .. name .. ")", keys, { noremap = true, silent = true })
  end
end
