-- Turns what is in the editor into words for a message. All of it lands in the draft, where it can be read and cut.
local buffers = require("tenon.editor.buffers")
local config = require("tenon.config")
local draft = require("tenon.draft")
local session = require("tenon.session")
local task = require("tenon.task")
local text = require("tenon.text")

local api = vim.api
local M = {}

local most_entries, largest_file = 200, 23e6

---@param path string
---@return string
local function name_of(path)
  if config.get("host") then
    return path
  end
  return text.relative(buffers.real(path), session.now.id and session.now.cwd or session.editor_folder())
end

---@param path string
---@param range? integer[]
---@return string? mention Nothing outside the project, where the daemon follows none.
local function mention(path, range)
  local name = name_of(path)
  local lines = range and (range[1] == range[2] and "%d" or "%d-%d"):format(unpack(range))
  if vim.startswith(name, "/") then
    return nil
  elseif name:find("^[%w_./\128-\255-]+$") then
    return "@" .. name .. (lines and ":" .. lines or "")
  end
  return ("[%s](%s%s)"):format(name:gsub("[]%c[`]", "_"), vim.uri_from_fname(path), lines and "#L" .. lines or "")
end

---The current buffer, or some of its lines.
---@param range? integer[]
---@return string
function M.buffer(range)
  local path = buffers.path_of(0)
  local first, last = unpack(range or { 1, vim.fn.line("$") })
  local body = table.concat(api.nvim_buf_get_lines(0, first - 1, last, true), "\n"):gsub("\n+$", "")
  return path and mention(path, range) or (path and path .. ":\n" or "") .. text.fenced(body, vim.bo.filetype)
end

---@param heading string
---@param entries {bufnr: integer, lnum: integer, text: string, valid?: integer}[]
---@return string
local function listing(heading, entries)
  task.some(entries, ("there are no %s."):format(heading:lower()))
  local lines = vim.tbl_map(function(entry)
    local place = entry.bufnr > 0 and ("%s:%d: "):format(name_of(api.nvim_buf_get_name(entry.bufnr)), entry.lnum)
    return (place or "") .. vim.trim(entry.text)
  end, vim.list_slice(entries, 1, most_entries))
  lines[#lines + 1] = #entries > most_entries and ("and %d more"):format(#entries - most_entries) or nil
  return heading .. ":\n" .. text.fenced(table.concat(lines, "\n"), "")
end

---@param range? integer[]
---@return string
local function diagnostics(range)
  local entries = {}
  for _, each in ipairs(vim.diagnostic.get(buffers.path_of(0) and 0 or nil)) do
    if not range or each.lnum + 1 >= range[1] and each.lnum + 1 <= range[2] then
      local message = vim.diagnostic.severity[each.severity]:lower() .. ": " .. each.message
      table.insert(entries, { bufnr = each.bufnr, lnum = each.lnum + 1, text = message })
    end
  end
  return listing("Diagnostics", entries)
end

---@async
local function attach_clipboard()
  local command = vim.env.WAYLAND_DISPLAY and { "wl-paste", "--type", "image/png" }
    or { "xclip", "-selection", "clipboard", "-target", "image/png", "-out" }
  if vim.fn.executable(command[1]) == 0 then
    task.fail(("reading an image from the clipboard needs %s."):format(command[1]))
  end
  local bytes = task.system(command).stdout or ""
  draft.attach("image.png", task.need(bytes:match("^\137PNG.*"), "the clipboard holds no image."))
end

---@param name string
local function add_file(name)
  local path = vim.fs.normalize(vim.fn.fnamemodify(name, ":p"), { expand_env = false })
  local size = task.need(vim.uv.fs_stat(path), "there is no file " .. name).size
  if mention(path) then
    draft.append(mention(path) --[[@as string]])
  elseif vim.fn.filereadable(path) == 0 or size > largest_file then
    task.fail("from outside the project, only a readable file of up to 23 MB can be attached.")
  else
    local file = assert(io.open(path, "rb"))
    draft.attach(vim.fs.basename(path), file:read("*a"))
    file:close()
  end
end

M.kinds = { "buffer", "diagnostics", "quickfix", "image" }

---@async
---@param what string One of the kinds, or a file's name.
---@param range? integer[]
function M.add(what, range)
  if what == "" or what == "buffer" or what == "%" then
    draft.append(M.buffer(range))
  elseif what == "diagnostics" then
    draft.append(diagnostics(range))
  elseif what == "quickfix" then
    draft.append(listing("Quickfix entries", vim.fn.getqflist()))
  elseif what == "image" then
    attach_clipboard()
  else
    add_file((what:gsub("\\(.)", "%1")))
  end
end

---@param range integer[]
---@return string place Those lines of the current file, by name.
function M.lines_to_edit(range)
  local path = task.need(buffers.path_of(0), "only a file can be edited in place. Give this buffer a name first.")
  return mention(path, range) or ("%s:%d-%d"):format(path, range[1], range[2])
end

return M
