#include "clients/cli/command.hpp"

#include <array>
#include <charconv>

#include <fmt/format.h>

#include "protocol/types/error.hpp"

namespace tenon::cli {

std::vector<std::string> Given::all(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Given::text(std::string_view name) const {
  return has(name) ? std::optional(all(name).back()) : std::nullopt;
}

std::optional<int> Given::number(std::string_view name, int least, int most) const {
  const std::optional<std::string> digits = text(name);
  if (!digits) return std::nullopt;
  int value = 0;
  const auto [end, error] = std::from_chars(digits->data(), digits->data() + digits->size(), value);
  if (error != std::errc() || *end != '\0' || value < least || value > most) {
    throw BadInput(fmt::format("{}: expected a number from {} to {}, not \"{}\"", name, least, most, *digits));
  }
  return value;
}

constexpr std::array groups{run_commands,    web_commands,        session_commands, undo_commands,     job_commands,
                            cron_commands,   batch_commands,      gateway_commands, library_commands,  upkeep_commands,
                            memory_commands, skill_commands,      mcp_commands,     model_commands,    auth_commands,
                            usage_commands,  permission_commands, plugin_commands,  settings_commands, daemon_commands};

Commands all_commands() {
  Commands all;
  for (const auto group : groups) {
    for (Command& command : group()) all.push_back(std::move(command));
  }
  return all;
}

Commands commands_under(std::string_view word) {
  for (const auto group : groups) {
    Commands commands = group();
    std::erase_if(commands, [&](const Command& each) { return each.path.substr(0, each.path.find(' ')) != word; });
    if (!commands.empty()) return commands;
  }
  return {};
}

}  // namespace tenon::cli
