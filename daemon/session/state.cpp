#include "daemon/session/state.hpp"

#include "protocol/types/codec.hpp"

namespace tenon::session {

void State::apply(Seq seq, const Entry& entry) {
  last = seq;
  std::visit(Overloaded{[&](const Prefix& next) {
                          prefix = next;
                          prefix_seq = seq;
                        },
                        [&](const UserMessage& message) {
                          in_turn = true;
                          turn_usage = {};
                          if (message.idempotency_key) prompts[*message.idempotency_key] = message.id;
                        },
                        [&](const Note& note) { notes[note.topic] = note.text; },
                        [&](const AssistantMessage& message) {
                          turn_usage += message.usage;
                          for (const ToolCall& call : message.calls) {
                            call_ids.insert(call.id);
                            open_calls.push_back(call.id);
                          }
                        },
                        [&](const ToolResult& result) { std::erase(open_calls, result.call); },
                        [&](const Setting& setting) { settings[setting.name] = setting.value; },
                        [&](const TurnEnd& end) {
                          in_turn = false;
                          last_end = end;
                        },
                        [](const Approval&) {}},
             entry);
}

std::string State::setting(const std::string& name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

}  // namespace tenon::session
