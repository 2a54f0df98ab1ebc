#pragma once

#include "protocol/types/conversation.hpp"

namespace tenon::session {

// What names a message in titles and lists, and may be a command: its text without the attached files, unless it has no
// other.
inline std::string typed_text(const UserMessage& message) {
  std::string typed;
  for (const Content& part : message.content) {
    const auto* text = std::get_if<Text>(&part);
    if (text != nullptr && !text->text.starts_with("<attached uri="))
      typed.append(typed.empty() ? "" : "\n") += text->text;
  }
  return typed.empty() ? text_of(message.content) : typed;
}

}  // namespace tenon::session
