#include "daemon/session/transcript.hpp"

#include "daemon/session/typed.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::session {

event::CallMade describe(const ToolCall& call, const tools::Intent& intent, const tools::Workspace& workspace) {
  event::CallMade made{call.id, call.name, summary(intent.title, 200), intent.kind, {}, call.arguments};
  for (const std::string& path : intent.paths) made.paths.push_back(to_utf8(workspace.absolute(path)));
  return made;
}

void events_of(const Entry& entry, bool streamed, const tools::Workspace& workspace,
               const std::function<void(const event::Event&)>& emit) {
  if (const auto* message = std::get_if<UserMessage>(&entry)) {
    UserMessage shown = *message;
    std::erase_if(shown.content, is_expansion);
    emit(std::move(shown));
  } else if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
    const bool replaces = reply->stop == Stop::error;  // Clients may have seen more of it than was kept.
    for (const bool reasoning : {true, false}) {
      const std::string& text = reasoning ? reply->reasoning : reply->text;
      if (text.empty() ? replaces : !streamed) emit(event::Reply{reply->id, reasoning, text, true});
    }
    for (const ToolCall& call : reply->calls)
      emit(describe(tools::unwrapped(call), tools::prepare(call).intent, workspace));
  } else if (const auto* result = std::get_if<ToolResult>(&entry)) {
    emit(*result);
    if (result->todos) emit(event::Todos{*result->todos});
  } else if (const auto* list = std::get_if<TodoList>(&entry)) {
    emit(event::Todos{list->items});
  } else if (const auto* compaction = std::get_if<Compaction>(&entry)) {
    emit(event::Compacting{compaction_id(compaction->keep_from), event::CompactionStatus::completed,
                           compaction->summary});
  } else if (const auto* omission = std::get_if<Omission>(&entry); omission != nullptr && streamed) {
    emit(event::extension(method::Omit{"", omission->message, omission->left_out}));
  } else if (const auto* branch = std::get_if<Branch>(&entry); branch != nullptr && streamed) {
    emit(event::extension(method::LineChanged{branch->id}));
  }
}

std::string last_line_of(const Entry& entry) {
  constexpr std::size_t longest = 160;
  if (const auto* message = std::get_if<UserMessage>(&entry)) return summary(typed_text(*message), longest);
  if (const auto* end = std::get_if<TurnEnd>(&entry)) return summary(end->error.value_or(""), longest);
  const auto* reply = std::get_if<AssistantMessage>(&entry);
  if (reply == nullptr) return "";
  if (!reply->calls.empty()) return summary(tools::prepare(reply->calls.back()).intent.title, longest);
  std::string_view text = trim(reply->text);
  if (text.ends_with("\n```")) text = trim(text.substr(0, text.rfind('\n')));
  return summary(text.substr(text.rfind('\n') + 1), longest);
}

}  // namespace tenon::session
