#include "daemon/agent/queueing.hpp"

#include "daemon/agent/commands.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {

bool may_steer(const session::Prompt& prompt) {
  const Invoked invoked = command_in(prompt.message);
  const bool is_plain =
      invoked.command == nullptr && (invoked.name.empty() || policy::disk::exists('/' + invoked.name));
  return prompt.output_schema.is_null() && !prompt.replaces && is_plain;
}

void edit_queued(session::Session& session, const method::EditQueued& edit) {
  if (edit.text && trim(*edit.text).empty()) throw BadInput("the text is empty; remove the message instead");
  const auto change = [&](session::Prompt& prompt) {
    std::vector<Content>& content = prompt.message.content;
    if (edit.text) {
      std::erase_if(content, [](const Content& part) { return std::holds_alternative<Text>(part); });
      content.emplace_back(Text{session.secrets.hidden(*edit.text)});
      prompt.problem.reset();
      if (const Invoked is = command_in(prompt.message); is.command != nullptr && is.command->answers(is.argument))
        throw BadInput("that command is answered at once, so it cannot wait in the queue");
    }
    prompt.message.steers = edit.steer.value_or(prompt.message.steers) && may_steer(prompt);
  };
  session.prompts.edit(edit.messageId, change, edit.position);
}

}  // namespace tenon::agent
