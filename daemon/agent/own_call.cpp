#include "daemon/agent/own_call.hpp"

#include "daemon/session/from_worker.hpp"
#include "daemon/session/transcript.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {

ToolResult run_own_call(session::Session& session, const CallRules& rules, ToolCall call, const tools::Call& prepared) {
  call.id = "call_" + random_id();
  CallHost host = session::on_loop([&] {
    event::CallMade made = session::describe(call, prepared.intent, session.workspace());
    made.title = session.secrets.hidden(std::move(made.title));
    made.arguments = session.secrets.hidden(std::move(made.arguments));
    session.audience.tell(std::move(made));
    return CallHost(session, call, prepared, rules);
  });
  const ToolResult result = host.execute();
  return session::on_loop([&] {
    ToolResult shown = std::get<ToolResult>(session.secrets.hidden(Entry(result)));
    session.audience.tell(shown);
    return shown;
  });
}

ToolResult run_own_call(session::Session& session, const CallRules& rules, std::string tool,
                        const json::object& arguments, const Around& around, Arguments are) {
  const ToolCall call{.name = std::move(tool), .arguments = serialize(arguments)};
  tools::Call prepared = tools::prepare(call);
  if (around) prepared.run = Surrounded{around, are, std::move(prepared.run)};
  ToolResult result = run_own_call(session, rules, call, prepared);
  if (result.status == ToolStatus::cancelled) throw Cancelled();
  return result;
}

}  // namespace tenon::agent
