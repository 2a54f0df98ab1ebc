local events = require("tenon.events")

local links = {
  TenonAccent = "Special",
  TenonAdded = "DiffAdd",
  TenonCode = "CursorLine",
  TenonDim = "Comment",
  TenonError = "DiagnosticError",
  TenonKey = "Special",
  TenonOk = "DiagnosticOk",
  TenonQuestion = "DiagnosticWarn",
  TenonRemoved = "DiffDelete",
  TenonThought = "Comment",
  TenonTool = "@markup.strong",
  TenonUser = "CursorLine",
  TenonWarning = "DiagnosticWarn",
}

local function define()
  for name, link in pairs(links) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  vim.api.nvim_set_hl(0, "TenonFolded", { default = true })
end

define()
events.autocmd("ColorScheme", define)
