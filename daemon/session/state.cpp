#include "daemon/session/state.hpp"

namespace tenon::session {

void State::apply(Seq seq, const Entry& entry) {
  last = seq;
  std::visit([this](const auto& each) { take(each); }, entry);
}

std::string State::setting(const std::string& name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

void State::take(const Prefix& next) {
  const auto bytes_of = [](const Prefix& each) {
    std::size_t bytes = each.system.size();
    for (const ToolSpec& tool : each.tools) bytes += tool.description.size() + tool.schema.size();
    return static_cast<std::int64_t>(bytes);
  };
  text_bytes += bytes_of(next) - bytes_of(prefix);
  prefix = next;
  prefix_seq = last;
}

void State::take(const UserMessage& message) {
  in_turn = true;
  turn_seq = last;
  turn_usage = {};
  if (message.idempotency_key) prompts[*message.idempotency_key] = message.id;
  take(message.content);
}

void State::take(const Note& note) {
  notes[note.topic] = note.text;
  text_bytes += std::ssize(note.text);
}

void State::take(const AssistantMessage& message) {
  usage += message.usage;
  turn_usage += message.usage;
  if (message.stop == Stop::cancelled || message.stop == Stop::error) return;
  last_reply = {last, message.time, message.model, message.asked_of, message.usage.input, text_bytes};
  text_bytes += std::ssize(message.text);
  for (const ToolCall& call : message.calls) {
    call_ids.insert(call.id);
    open_calls.push_back(call.id);
    text_bytes += std::ssize(call.arguments);
  }
}

void State::take(const ToolResult& result) {
  std::erase(open_calls, result.call);
  take(result.content);
}

void State::take(const Setting& setting) {
  settings[setting.name] = setting.value;
  if (setting.name == "effort") effort_seq = last;
}

void State::take(const TurnEnd& end) {
  in_turn = false;
  last_end = end;
}

void State::take(const std::vector<Content>& content) {
  for (const Content& part : content) {
    if (const auto* text = std::get_if<Text>(&part)) {
      text_bytes += std::ssize(text->text);
    } else {
      media_seq = last;
    }
  }
}

}  // namespace tenon::session
