#include "daemon/session/sizes.hpp"

#include <algorithm>

#include "daemon/session/window.hpp"

namespace tenon::session {

method::ShowContext::Result sizes_of(const Session& session) {
  const State& state = session.state();
  const std::int64_t system = std::ssize(state.prefix.system);
  std::map<std::string, std::int64_t> bytes{{"System text and instructions", system},
                                            {"Tool descriptions", bytes_of(state.prefix) - system}};
  std::int64_t total = bytes_of(state.prefix);
  std::map<std::string, std::string> tool_of;
  read_window(session.store(), session.id(), state, [&](Seq seq, const Entry& entry) {
    std::string part = "Your messages";
    if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
      part = "Replies and calls";
      for (const ToolCall& call : reply->calls) tool_of[call.id] = call.name;
    } else if (const auto* result = std::get_if<ToolResult>(&entry)) {
      part = "Results of " + tool_of[result->call];
    } else if (std::holds_alternative<Note>(entry)) {
      part = seq == 0 ? "Summary" : "Attached files and notes";
    }
    bytes[part] += bytes_of(entry);
    total += bytes_of(entry);
  });

  method::ShowContext::Result result{state.tokens(), window_of(state)};
  for (const auto& [name, size] : bytes) {
    if (size > 0) result.parts.push_back({name, result.used * size / total});
  }
  std::ranges::sort(result.parts, std::greater(), &method::ContextPart::tokens);
  if (state.compaction) result.summary = state.compaction->summary;
  return result;
}

}  // namespace tenon::session
