#include "clients/cli/command.hpp"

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

Commands all_commands() {
  Commands all;
  for (const auto group :
       {run_commands,    web_commands,        session_commands, undo_commands,     job_commands,
        cron_commands,   batch_commands,      gateway_commands, library_commands,  upkeep_commands,
        memory_commands, skill_commands,      mcp_commands,     model_commands,    auth_commands,
        usage_commands,  permission_commands, plugin_commands,  settings_commands, daemon_commands}) {
    for (Command& command : group()) all.push_back(std::move(command));
  }
  return all;
}

}  // namespace tenon::cli
