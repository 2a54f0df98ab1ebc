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

// The keys in `written` that were lost by reading it.
void find_unknown(Peek written, Peek read, const std::string& above, std::vector<std::string>& unknown) {
  for (const auto& member : written.members()) {
    const std::string path = above + std::string(member.key());
    if (read.members().contains(member.key())) {
      find_unknown(Peek(member.value()), read[member.key()], path + '.', unknown);
    } else if (!member.value().is_null()) {
      unknown.push_back(path);
    }
  }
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

Config checked(const json::value& settings) {
  auto config = from_json<Config>(settings);
  if (config.retries < 0) throw BadInput("retries: expected 0 or more");
  if (config.limits && (config.limits->cost < 0 || config.limits->calls < 0))
    throw BadInput("limits: expected 0 or more");
  try {
    if (config.mode) policy::mode_named(*config.mode);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("mode: {}", error.what()));
  }
  return config;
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
  if (json::object* object = settings.if_object()) {
    object->erase("$schema");
    for (auto each = object->begin(); is_project && each != object->end();) {
      const std::string_view key = each->key();
      if (project_may_set(key)) {
        ++each;
        continue;
      }
      warnings.push_back(fmt::format("{}: \"{}\" is ignored, as a project may not set it", file.native(), key));
      each = object->erase(each);
    }
  }
  std::vector<std::string> unknown;
  try {
    find_unknown(Peek(settings), Peek(to_json(checked(settings))), "", unknown);
  } catch (const BadInput& error) {
    throw Error(fmt::format("{}: on line {}: {}", file.native(), line_of(*text, error.what()), error.what()));
  }
  for (const std::string& key : unknown)
    warnings.push_back(fmt::format("{}: there is no setting \"{}\"", file.native(), key));
  for (auto& setting : settings.get_object()) merged[setting.key()] = std::move(setting.value());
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
