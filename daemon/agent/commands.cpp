#include "daemon/agent/commands.hpp"

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

std::map<std::string, Command, std::less<>>& commands() {
  static std::map<std::string, Command, std::less<>> all;
  return all;
}

}  // namespace

void add_command(Command command) {
  const std::string name = command.name;
  commands()[name] = std::move(command);
}

event::Commands all_commands() {
  event::Commands event;
  for (const auto& [name, command] : commands()) event.all.push_back({name, command.description, command.hint});
  return event;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
  text = trim(text.substr(word.size()));
  return word;
}

Invoked command_in(const UserMessage& message) {
  const std::string whole = text_of(message.content);
  std::string_view text = trim(whole);
  if (!text.starts_with('/')) return {};
  const std::string word = lowercase(take_word(text));
  if (const auto found = commands().find(word.substr(1)); found != commands().end()) return {&found->second, std::string(text)};

  std::error_code ignored;
  const bool is_name = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", 1) == std::string::npos;
  if (is_name && text.empty() && !fs::exists(word, ignored)) {
    throw BadInput(fmt::format("there is no command {}; /help lists them", summary(word, 40)));
  }
  return {};
}

}  // namespace tenon::agent
