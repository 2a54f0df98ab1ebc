#include "daemon/session/history.hpp"

#include "providers/tool_modes.hpp"

namespace tenon::session {

namespace {

// A note may quote a file or a command's output, which must not be able to end it.
std::string tagged(std::string text) {
  for (std::size_t at = 0; (at = text.find("</tenon>", at)) != std::string::npos;) text.insert(++at, "\\");
  return "<tenon>" + text + "</tenon>";
}

}  // namespace

History::History(providers::Model model, const Prefix& prefix, Seq prefix_seq, std::string_view session)
    : model_(std::move(model)),
      prefix_seq_(prefix_seq),
      encoder_(providers::encoder_in_tool_mode(model_, prefix, session)) {}

void History::add(Seq seq, const Entry& entry) {
  if (const auto* message = std::get_if<UserMessage>(&entry)) {
    encoder_->add_user(message->content);
  } else if (const auto* note = std::get_if<Note>(&entry)) {
    encoder_->add_user({Text{tagged(note->text)}});
  } else if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
    if (reply->stop != Stop::cancelled && reply->stop != Stop::error)
      encoder_->add_assistant(*reply, seq > prefix_seq_);
  } else if (const auto* result = std::get_if<ToolResult>(&entry)) {
    encoder_->add_result(*result);
  }
}

}  // namespace tenon::session
