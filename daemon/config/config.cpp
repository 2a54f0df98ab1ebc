#include "daemon/config/config.hpp"

#include <ranges>

#include <fmt/format.h>

#include "daemon/policy/modes.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::config {
namespace {

constexpr std::size_t max_file_size = std::size_t{1} << 20;

// A checkout may not choose where prompts go, nor what runs unasked.
bool project_may_set(std::string_view key) { return key == "encoding"; }

bool is_setting(std::string_view key) {
  bool known = key == "$schema";
  for_each_member<Config>([&](auto member) { known = known || key == member.name; });
  return known;
}

// The line of the setting that `message` starts with, as in "providers.x.url: expected a string".
std::ptrdiff_t line_of(std::string_view text, std::string_view message) {
  std::size_t at = 0;
  for (const auto part : std::views::split(message.substr(0, message.find_first_of(": [")), '.')) {
    const std::size_t found = text.find(fmt::format("\"{}\"", std::string_view(part.begin(), part.end())), at);
    if (found != std::string_view::npos) at = found;
  }
  return 1 + std::ranges::count(text.substr(0, at), '\n');
}

void check(const json::value& settings) {
  const auto config = from_json<Config>(settings);
  if (config.retries < 0) throw BadInput("retries: expected 0 or more");
  try {
    if (config.mode) policy::mode_named(*config.mode);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("mode: {}", error.what()));
  }
}

void merge(const fs::path& file, bool is_project, json::object& merged, std::vector<std::string>& warnings) {
  const std::optional<std::string> text = read_file(file, max_file_size);
  if (!text || trim(without_bom(*text)).empty()) return;
  json::value settings;
  try {
    settings = parse_jsonc(*text);
  } catch (const BadInput& error) {
    throw Error(fmt::format("{}: {}", file.native(), error.what()));
  }
  try {
    check(settings);
  } catch (const BadInput& error) {
    throw Error(fmt::format("{}: on line {}: {}", file.native(), line_of(*text, error.what()), error.what()));
  }
  for (auto& setting : settings.get_object()) {
    const std::string_view key = setting.key();
    if (!is_setting(key)) {
      warnings.push_back(fmt::format("{}: there is no setting \"{}\"", file.native(), key));
    } else if (is_project && !project_may_set(key) && key != "$schema") {
      warnings.push_back(fmt::format("{}: \"{}\" is ignored, as only your own config may set it", file.native(), key));
    } else {
      merged[key] = std::move(setting.value());
    }
  }
}

}  // namespace

Config load(const Home& home, const fs::path& project) {
  json::object merged;
  std::vector<std::string> warnings;
  merge(home.config_file(), false, merged, warnings);
  if (const fs::path own = project / ".tenon/config.json"; own != home.config_file())
    merge(own, true, merged, warnings);
  auto config = from_json<Config>(merged);
  config.warnings = std::move(warnings);
  return config;
}

}  // namespace tenon::config
