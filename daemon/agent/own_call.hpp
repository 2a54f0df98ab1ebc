// Calls that tenon makes by itself during a turn. They go through hooks, policy and undo as the model's do, and clients
// show them, but they are in no log. On a worker.
#pragma once

#include "daemon/agent/call_host.hpp"

namespace tenon::agent {

// It gives the call its id. Keys are hidden in the result.
ToolResult run_own_call(session::Session& session, const CallRules& rules, ToolCall call, const tools::Call& prepared);

// Runs the tool, which it is given, once the call is allowed.
using Around = std::function<ToolResult(const std::function<ToolResult(tools::Context&)>& run, tools::Context&)>;

// What an Around needs of the call's arguments.
enum class Arguments : char {
  open_to_hooks,
  fixed,  // A hook's change is ignored.
  exact,  // A hook's change refuses the call.
};

// The `run` of such a call. Hooks look for it, so that it stays around whatever they make of the call.
struct Surrounded {
  Around around;
  Arguments arguments;
  std::function<ToolResult(tools::Context&)> run;

  ToolResult operator()(tools::Context& context) const { return around(run, context); }
};

// Throws Cancelled after an interrupt.
ToolResult run_own_call(session::Session& session, const CallRules& rules, std::string tool,
                        const json::object& arguments, const Around& around = {},
                        Arguments are = Arguments::open_to_hooks);

}  // namespace tenon::agent
