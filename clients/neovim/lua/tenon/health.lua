-- :checkhealth tenon
local config = require("tenon.config")
local daemon = require("tenon.daemon")
local text = require("tenon.text")

local M = {}

function M.check()
  local health = vim.health
  health.start("The plugin")
  if vim.fn.has("nvim-0.10") == 0 then
    return health.error("It needs Neovim 0.10 or later.")
  end
  local problems = config.problems()
  for _, problem in ipairs(problems) do
    health.warn(problem, "See :help tenon-settings.")
  end
  local program = daemon.program()
  if not program then
    return health.error(daemon.missing())
  end
  health.ok("The program is " .. program)

  health.start("tenon doctor")
  local host = config.get("host")
  local doctor = vim.system(host and { program, "--host", host, "doctor" } or { program, "doctor" }):wait(30000)
  for _, line in ipairs(text.lines(doctor.stdout .. doctor.stderr)) do
    local verdict, name, detail = line:match("^(%S+)%s+(%S+)%s+(.*)")
    if verdict == "ok" or verdict == "FAIL" then
      (verdict == "ok" and health.ok or health.warn)(name .. ": " .. detail)
    else
      health.info(line)
    end
  end
end

return M
