#pragma once

#include "protocol/types/conversation.hpp"

namespace tenon::session {

// What a saved prompt stands for is part of the message for the model, and not for clients.
inline constexpr std::string_view expansion_start = "<attached uri=\"command:/";

inline bool is_expansion(const Content& part) {
  return std::holds_alternative<Text>(part) && std::get<Text>(part).text.starts_with(expansion_start);
}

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
