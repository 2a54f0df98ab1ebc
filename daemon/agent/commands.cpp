#include "daemon/agent/commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/extensions/catalogue.hpp"
#include "daemon/session/typed.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

std::map<std::string, Command, std::less<>>& commands() {
  static std::map<std::string, Command, std::less<>> all;
  return all;
}

std::vector<PromptSource>& prompt_sources() {
  static std::vector<PromptSource> all;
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

bool is_command(std::string_view name) { return commands().contains(name); }

void add_prompt_source(PromptSource source) { prompt_sources().push_back(std::move(source)); }

event::Commands own_commands() {
  event::Commands event;
  for (const auto& [name, command] : commands()) event.all.push_back({name, command.description, command.hint});
  return event;
}

event::Commands all_commands(const Situation& situation) {
  event::Commands event = own_commands();
  for (const PromptSource& source : prompt_sources())
    std::ranges::move(source.list(situation), std::back_inserter(event.all));
  return event;
}

bool announce_commands(const Situation& situation) {
  const event::Commands commands = all_commands(situation);
  std::string all;
  for (const auto& [name, description, hint] : commands.all) all.append(name).append(description).append(hint);
  const auto catalogue = extensions::Catalogue::of(situation.config, situation.environment);
  for (const extensions::AgentSpec& agent : catalogue->agents) all.append(agent.name).append(agent.description);
  if (const std::string mark = fingerprint(all); std::exchange(situation.session.announced, mark) == mark) return false;
  situation.session.audience.tell(commands);
  return true;
}

void replace_text(session::Prompt& prompt, std::string_view text) {
  std::erase_if(prompt.message.content, [](const Content& part) { return std::holds_alternative<Text>(part); });
  if (!text.empty()) prompt.message.content.emplace_back(Text{std::string(text)});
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
  const std::string name = lowercase(take_word(text).substr(1));
  if (name.find('/') != npos) return {};
  const auto found = commands().find(name);
  return {found == commands().end() ? nullptr : &found->second, std::string(text), name};
}

std::optional<SavedPrompt> saved_prompt_in(const UserMessage& message, const Situation& situation) {
  const Invoked invoked = command_in(message);
  const std::string& name = invoked.name;
  if (invoked.command != nullptr || name.empty()) return std::nullopt;
  for (const PromptSource& source : prompt_sources()) {
    if (auto saved = source.find(situation, name)) return saved;
  }

  std::string problems;
  const auto catalogue = extensions::Catalogue::of(situation.config, situation.environment);
  for (const std::string& problem : catalogue->problems_of(name)) problems += '\n' + problem;
  std::error_code ignored;
  const bool is_name = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-:") == npos;
  const auto is_typo = [&](const auto& each) { return is_near(name, each.name); };
  if (!problems.empty() || (is_name && !fs::exists('/' + name, ignored) &&
                            (invoked.argument.empty() || std::ranges::any_of(all_commands(situation).all, is_typo)))) {
    throw BadInput(fmt::format("there is no command /{}; /help lists them{}", summary(name, 40), problems));
  }
  return std::nullopt;
}

net::Task<> expand(const SavedPrompt& saved, Expansion expansion, UserMessage& message) {
  std::erase_if(message.content, session::is_expansion);
  for (Content& part : co_await saved.expand(std::move(expansion))) {
    if (auto* text = std::get_if<Text>(&part)) {
      text->text = fmt::format("{}{}\">\nThe user's command stands for this. Do what it says.\n\n{}\n</attached>",
                               session::expansion_start, saved.shown.name, trim(text->text));
    }
    message.content.push_back(std::move(part));
  }
}

}  // namespace tenon::agent
