-- What a user's configuration calls. Requiring it loads nothing else.
local M = {}

---Optional: the same as setting `vim.g.tenon`.
---@param options? tenon.Config
function M.setup(options)
  vim.g.tenon = vim.tbl_extend("force", vim.g.tenon or {}, options or {})
end

---Plain text for a status line, such as "tenon: working". It is empty while there is nothing to tell.
---@return string
function M.status()
  return package.loaded["tenon.view.status"] and require("tenon.view.status").short() or ""
end

return M
