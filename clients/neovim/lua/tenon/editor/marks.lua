-- Shows hunks in a file's buffer, which holds one side of each. The other side is drawn in virtual lines.
local patch = require("tenon.patch")

local api = vim.api
local M = {}

local most_virtual = 200

---@class tenon.Place
---@field hunk tenon.Hunk
---@field first integer The changed lines. Where lines were only removed, the one after them.
---@field last integer

local styles = { ["+"] = "TenonAdded", ["-"] = "TenonRemoved" }

---Neovim does not scroll to virtual lines above the first line by itself.
---@param buffer integer
---@param count integer
local function reveal_top(buffer, count)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    api.nvim_win_call(window, function()
      if vim.fn.line("w0") == 1 then
        vim.fn.winrestview({ topfill = count })
      end
    end)
  end
end

---@param buffer integer
---@param namespace integer
---@param hunk tenon.Hunk Without context.
---@param line integer
---@param absent string The sign of the lines that the buffer lacks.
---@return integer after
local function draw_hunk(buffer, namespace, hunk, line, absent)
  local count, tab, virtual = api.nvim_buf_line_count(buffer), (" "):rep(vim.bo[buffer].tabstop), {}
  for index, each in ipairs(hunk.body) do
    local sign = each:sub(1, 1)
    if sign ~= absent then
      if styles[sign] then
        api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, { line_hl_group = styles[sign] })
      end
      line = line + 1
    elseif #virtual < most_virtual then
      local padded = each:sub(2):gsub("\t", tab) .. (" "):rep(vim.o.columns)
      table.insert(virtual, { { padded, styles[sign] } })
    end
    if #virtual > 0 and (hunk.body[index + 1] or ""):sub(1, 1) ~= absent then
      virtual[#virtual + 1] = #virtual == most_virtual and { { "… and more", "TenonWarning" } } or nil
      local mark = { virt_lines = virtual, virt_lines_above = line == 1 }
      api.nvim_buf_set_extmark(buffer, namespace, math.max(math.min(line - 1, count), 1) - 1, 0, mark)
      if line == 1 then
        reveal_top(buffer, #virtual)
      end
      virtual = {}
    end
  end
  return line
end

---@param buffer integer
---@param namespace integer
---@param hunks tenon.Hunk[]
---@param side tenon.Side The one that the buffer holds.
---@param hint? string
---@return tenon.Place[] places Of those that are found in it.
function M.draw(buffer, namespace, hunks, side, hint)
  api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local lines, places = api.nvim_buf_get_lines(buffer, 0, -1, true), {}
  for _, hunk in ipairs(hunks) do
    local line = patch.locate(lines, hunk, side)
    if line then
      local after = draw_hunk(buffer, namespace, patch.core(hunk), line, side == "new" and "-" or "+")
      local first = math.min(line, #lines)
      table.insert(places, { hunk = hunk, first = first, last = math.max(first, after - 1) })
      if hint then
        api.nvim_buf_set_extmark(buffer, namespace, first - 1, 0, { virt_text = { { " " .. hint, "TenonQuestion" } } })
      end
    end
  end
  table.sort(places, function(a, b)
    return a.first < b.first
  end)
  return places
end

return M
