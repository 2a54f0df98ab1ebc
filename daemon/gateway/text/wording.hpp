// What a chat is told and asked, and what its words mean. No I/O.
#pragma once

#include "protocol/types/events.hpp"

namespace tenon::gateway {

// A session's question, for a chat.
struct Asking {
  Asking(const event::Question& question, std::string_view cwd);

  // Nothing if these words are no answer. Only a plain yes or a number approves.
  std::optional<event::Answer> answer_in(std::string_view words) const;
  std::string label_of(const event::Answer& answer) const;

  std::string text;
  std::string how;  // To answer it.
  std::vector<event::Offer> offers;
  bool takes_any_words = false;
};

struct ChatCommand {
  std::string name;  // In lower case, without the slash.
  std::string argument;
};

// The daemon's own commands that a chat may use. None of them starts a program or widens a right.
bool is_passed_on(std::string_view command);

// Some apps keep what starts with a slash to themselves, so a known command may start with "!" too.
std::optional<ChatCommand> command_of(std::string_view text);

extern const std::string_view chat_help;

// Empty for a turn that ended as it should.
std::string remark_on(const TurnEnd& end);

std::string_view without_fence(std::string_view markdown);

// Text from elsewhere as a part of a message, in which nothing is read as a mention or a command.
Text attachment(std::string_view uri, std::string text);

}  // namespace tenon::gateway
