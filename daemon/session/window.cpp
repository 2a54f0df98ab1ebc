#include "daemon/session/window.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::session {
namespace {

template <class Message>
Entry without_media(Message message) {
  for (Content& part : message.content) {
    if (std::holds_alternative<Media>(part)) part = Text{"[An attachment was left out: the provider refused it.]"};
  }
  return message;
}

Entry pruned(const ToolResult& result) {
  const std::string text = shortened(text_of(result.content), pruned_result_size);
  return ToolResult{result.call, result.status, {Text{text.empty() ? "[Left out.]" : text}}};
}

}  // namespace

void read_window(storage::Store& store, std::string_view session, const State& state,
                 const storage::Store::Visit& visit) {
  if (state.compaction) visit(0, Note{"summary", state.compaction->hand_over});
  bool reply_is_out = false;
  store.read_line(session, state.compaction ? state.compaction->keep_from : 1, [&](Seq seq, const Entry& entry) {
    if (const auto* message = std::get_if<UserMessage>(&entry)) {
      if (state.omitted.contains(message->id)) return visit(seq, Note{"omitted", "The user took a message out."});
      seq < state.prefix.media_from ? visit(seq, without_media(*message)) : visit(seq, entry);
    } else if (const auto* note = std::get_if<Note>(&entry)) {
      const bool is_in_prefix = note->topic == "date" || note->topic == "instructions";
      if (seq > state.compaction_seq || !(is_in_prefix || is_lasting(note->topic))) visit(seq, entry);
    } else if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
      reply_is_out = state.omitted.contains(reply->id);
      if (!reply_is_out && reply->stop != Stop::cancelled && reply->stop != Stop::error) visit(seq, entry);
    } else if (const auto* result = std::get_if<ToolResult>(&entry); result != nullptr && !reply_is_out) {
      if (seq < state.pruned_before) return visit(seq, pruned(*result));
      seq < state.prefix.media_from ? visit(seq, without_media(*result)) : visit(seq, entry);
    }
  });
}

std::int64_t window_of(const State& state) { return std::strtoll(state.setting("window").c_str(), nullptr, 10); }

std::int64_t bytes_of(const Entry& entry) {
  const auto of_content = [](const std::vector<Content>& content) {
    std::int64_t bytes = 0;
    for (const Content& part : content) {
      if (const auto* text = std::get_if<Text>(&part)) bytes += std::ssize(text->text);
    }
    return bytes;
  };
  if (const auto* message = std::get_if<UserMessage>(&entry)) return of_content(message->content);
  if (const auto* result = std::get_if<ToolResult>(&entry)) return of_content(result->content);
  if (const auto* note = std::get_if<Note>(&entry)) return std::ssize(note->text);
  const auto* reply = std::get_if<AssistantMessage>(&entry);
  if (reply == nullptr) return 0;
  std::int64_t bytes = std::ssize(reply->text);
  for (const ToolCall& call : reply->calls) bytes += std::ssize(call.arguments);
  return bytes;
}

}  // namespace tenon::session
