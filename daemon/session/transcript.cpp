#include "daemon/session/transcript.hpp"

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
    emit(*message);
  } else if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
    if (!streamed && !reply->reasoning.empty()) emit(event::Reply{reply->id, true, reply->reasoning, true});
    if (!streamed && !reply->text.empty()) emit(event::Reply{reply->id, false, reply->text, true});
    for (const ToolCall& call : reply->calls) emit(describe(call, tools::prepare(call).intent, workspace));
  } else if (const auto* result = std::get_if<ToolResult>(&entry)) {
    emit(*result);
    if (result->todos) emit(event::Todos{*result->todos});
  }
}

}  // namespace tenon::session
