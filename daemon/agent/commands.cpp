#include "daemon/agent/commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/session/typed.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

std::map<std::string, Command, std::less<>>& commands() {
  static std::map<std::string, Command, std::less<>> all;
  return all;
}

// A letter or two apart.
bool is_near(std::string_view typed, std::string_view name) {
  const bool is_long = typed.size() >= 5;
  for (; !typed.empty() && name.starts_with(typed.front()); typed.remove_prefix(1)) name.remove_prefix(1);
  for (; !typed.empty() && name.ends_with(typed.back()); typed.remove_suffix(1)) name.remove_suffix(1);
  return is_long &&
         (std::max(typed.size(), name.size()) == 1 || (typed.size() == 2 && std::ranges::is_permutation(typed, name)));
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
  const std::string whole = session::typed_text(message);
  std::string_view text = trim(whole);
  if (!text.starts_with('/')) return {};
  const std::string word = lowercase(take_word(text));
  if (const auto found = commands().find(word.substr(1)); found != commands().end())
    return {&found->second, std::string(text)};

  std::error_code ignored;
  const bool is_name = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", 1) == std::string::npos;
  const auto is_typo = [&](const auto& each) { return is_near(word.substr(1), each.first); };
  if (is_name && (text.empty() || std::ranges::any_of(commands(), is_typo)) && !fs::exists(word, ignored)) {
    throw BadInput(fmt::format("there is no command {}; /help lists them", summary(word, 40)));
  }
  return {};
}

}  // namespace tenon::agent
