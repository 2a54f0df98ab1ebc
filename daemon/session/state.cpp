#include "daemon/session/state.hpp"

#include "daemon/session/typed.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::session {

bool is_lasting(std::string_view topic) { return topic == "mode" || topic.starts_with(rules_topic); }

std::int64_t bytes_of(const Prefix& prefix) {
  std::size_t bytes = prefix.system.size();
  for (const ToolSpec& tool : prefix.tools) bytes += tool.description.size() + tool.schema.size();
  return static_cast<std::int64_t>(bytes);
}

void State::apply(Seq seq, const Entry& entry, bool on_line) {
  last = seq;
  std::visit([this](const auto& each) { count(each); }, entry);
  branches[branch].tip = seq;
  if (on_line) std::visit([this](const auto& each) { take(each); }, entry);
}

std::string State::setting(const std::string& name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

std::string State::goal() const {
  return setting("goal").empty() && !omitted.contains(first_message_id) ? first_message : setting("goal");
}

void State::recount(std::int64_t bytes) {
  last_reply.text_bytes += bytes - text_bytes;
  text_bytes = bytes;
}

std::int64_t State::tokens() const {
  if (last_reply.input == 0 || last_reply.seq < rewrite_seq) return text_bytes / 4;
  return last_reply.input + (text_bytes - last_reply.text_bytes) / 3;  // Code and logs take more tokens than prose.
}

void State::count(const UserMessage& message) {
  if (message.idempotency_key) prompts[*message.idempotency_key] = message.id;
  Fork& fork = branches[branch];
  if (fork.messages++ == 0) fork.first_line = summary(typed_text(message), 80);
}

void State::count(const AssistantMessage& message) {
  ++replies;
  usage += message.usage;
  if (!message.text.empty() || !message.calls.empty()) ++branches[branch].messages;
  for (const ToolCall& call : message.calls) call_ids.insert(call.id);
}

void State::count(const Setting& setting) {
  settings[setting.name] = setting.value;
  if (setting.name == "effort") effort_seq = last;
  if (setting.name == "folder") folder_seq = last;
  if (setting.name == "delegated") {  // What a sub-agent has spent on this turn.
    const auto spent = from_json<Usage>(parse_json(setting.value));
    usage += spent;
    turn_usage += spent;
  }
}

void State::count(const Branch& next) {
  const auto after = stretches_.upper_bound(next.from);
  const int parent = after == stretches_.begin() ? 0 : std::prev(after)->second;
  branches.try_emplace(next.id, Fork{.parent = parent, .from = next.from});
  branch = stretches_[last] = next.id;
  branch_seq = last;
}

void State::count(const BranchLabel& label) {
  branches[label.id].name = label.name;
  branches[label.id].deleted = label.deleted;
}

void State::take(const Prefix& next) {
  text_bytes += bytes_of(next) - bytes_of(prefix);
  prefix = next;
  prefix_seq = last;
}

void State::take(const UserMessage& message) {
  constexpr std::size_t longest_goal = 2'000;
  if (turn_seq == 0) {
    first_message = head(typed_text(message), longest_goal);
    first_message_id = message.id;
  }
  if (!message.steers) {
    in_turn = true;
    turn_seq = last;
    turn_usage = {};
  }
  take(message.content);
}

void State::take(const Note& note) {
  notes[note.topic] = note.text;
  text_bytes += std::ssize(note.text);
}

void State::take(const AssistantMessage& message) {
  turn_usage += message.usage;
  if (message.stop == Stop::cancelled || message.stop == Stop::error) return;
  last_reply = {last, message.time, message.model, message.asked_of, message.usage.input, text_bytes};
  text_bytes += std::ssize(message.text);
  for (const ToolCall& call : message.calls) {
    open_calls.push_back(call.id);
    text_bytes += std::ssize(call.arguments);
  }
}

void State::take(const ToolResult& result) {
  std::erase(open_calls, result.call);
  if (result.todos) {
    todos = *result.todos;
    own_todos_seq = 0;
  }
  if (!result.diffs.empty() && first_edit_seq == 0) first_edit_seq = last;
  take(result.content);
}

void State::take(const TurnEnd& end) {
  in_turn = false;
  last_end = end;
}

void State::take(const Compaction& next) {
  compaction = next;
  compaction_seq = rewrite_seq = last;
  pruned_before = last_reply.seq;
  std::erase_if(notes, [](const auto& each) { return !is_lasting(each.first); });
}

void State::take(const Branch& /*next*/) { in_turn = false; }  // It may leave a turn before one of its steers.

void State::take(const TodoList& list) {
  todos = list.items;
  own_todos_seq = last;
}

void State::count(const Omission& omission) {
  omitted.insert(omission.message);
  if (!omission.left_out) omitted.erase(omission.message);
  rewrite_seq = last;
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
