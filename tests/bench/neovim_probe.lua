-- For tests/bench/neovim: times every callback that Neovim makes into the plugin, in milliseconds.
local Probe = {}
_G.Probe = Probe

local times ---@type table<string, number[]>?

local function record(name, time)
  if times then
    times[name] = times[name] or {}
    table.insert(times[name], time)
  end
end

local function timed(name, callback)
  return function(...)
    local since, cpu = vim.uv.hrtime(), os.clock()
    local result = callback(...)
    record(name, (vim.uv.hrtime() - since) / 1e6)
    record("all callbacks, in CPU time", (os.clock() - cpu) * 1e3) -- Other programs' load adds less to this.
    return result
  end
end

local schedule, create_autocmd, set_provider =
  vim.schedule, vim.api.nvim_create_autocmd, vim.api.nvim_set_decoration_provider

function vim.schedule(callback)
  schedule(timed("scheduled callbacks", callback))
end

function vim.api.nvim_create_autocmd(events, options)
  options.callback = type(options.callback) == "function" and timed("autocommands", options.callback)
    or options.callback
  return create_autocmd(events, options)
end

function vim.api.nvim_set_decoration_provider(namespace, callbacks)
  callbacks.on_line = callbacks.on_line and timed("lines highlighted", callbacks.on_line)
  set_provider(namespace, callbacks)
end

-- How late a timer is shows all that holds the editor up, Neovim's own drawing too.
local timer = assert(vim.uv.new_timer())

function Probe.start()
  times = {}
  local last = vim.uv.hrtime()
  timer:start(1, 1, function()
    record("gaps between ticks of a 1 ms timer", (vim.uv.hrtime() - last) / 1e6)
    last = vim.uv.hrtime()
  end)
end

function Probe.stop(report)
  timer:stop()
  vim.fn.writefile({ vim.json.encode(times) }, report)
  times = nil
end

function Probe.await_all()
  local now = require("tenon.session").now
  assert(vim.wait(60000, function()
    return not now.before and not now.transcript.stale_from
  end))
  assert(vim.api.nvim_buf_line_count(vim.fn.bufnr("tenon://chat")) > 20000)
  print(("loaded"):upper())
end
