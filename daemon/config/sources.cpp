// Finds and reads the files that settings come from.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "daemon/config/guarded.hpp"
#include "daemon/config/jsonc.hpp"
#include "daemon/config/plugin.hpp"
#include "daemon/config/worktrees.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

constexpr std::size_t max_file_size = std::size_t{1} << 20;

// Empty if the environment does not say.
fs::path users_foreign_file(const Environment& environment) {
  fs::path folder = variable(environment, "CLAUDE_CONFIG_DIR");
  if (!folder.is_absolute()) folder = fs::path(variable(environment, "HOME")) / ".claude";
  return folder.is_absolute() ? folder / "settings.json" : fs::path();
}

// In the home folder, some of these are the user's own, and count as that alone.
FolderSources read_folder(const Home& home, const fs::path& folder, const Source& users_foreign) {
  const fs::path own = folder / ".tenon/config.json";
  const std::string record =
      fmt::format("{}-{}.json", head(folder.filename().native(), 40), fingerprint(folder.native()));
  FolderSources sources{own == home.config_file() ? Source{own} : Source::read(own),
                        Source::read(home.config / "projects" / record)};
  for (const char* name : {".claude/settings.json", ".claude/settings.local.json"}) {
    Source source = Source::read_foreign(folder / name);
    std::error_code ignored;
    if (source.text.empty() || !fs::equivalent(source.file, users_foreign.file, ignored))
      sources.foreign.push_back(std::move(source));
  }
  return sources;
}

bool may_run_programs(const fs::path& folder, const FolderSources& read) {
  const auto names_some = [](const Source& source) {
    return any_word("hooks Hooks mcpServers", [&](auto word) { return holds(source.text, word); });
  };
  return names_some(read.project) || names_some(read.record) || std::ranges::any_of(read.foreign, names_some) ||
         policy::disk::exists(folder / ".mcp.json");
}

void read_folders_above(const Home& home, const fs::path& project, const Environment& environment, Sources& sources) {
  std::vector<fs::path> above;
  for (fs::path folder = project; !policy::disk::exists(folder / ".git"); above.push_back(folder)) {
    if (!folder.has_relative_path()) return;
    folder = folder.parent_path();
  }
  for (const fs::path& folder : above) {
    FolderSources& read = sources.above.emplace_back(read_folder(home, folder, sources.users_foreign));
    if (read.project.file == sources.user.file) read.project = {};
    if (sources.outer || !may_run_programs(folder, read)) continue;
    sources.outer = std::make_shared<const Sources>(read_sources(home, folder, environment));
    sources.outer_is_trusted = guarded_in(*sources.outer).trust == Trust::trusted;
  }
}

bool is_unchanged(const Source& source) { return source.file.empty() || Source::read_foreign(source.file) == source; }

bool is_unchanged(const FolderSources& folder) {
  return is_unchanged(folder.project) && is_unchanged(folder.record) &&
         std::ranges::all_of(folder.foreign, [](const Source& each) { return is_unchanged(each); });
}

}  // namespace

Source Source::read(fs::path file) {
  std::string text = read_file(file, max_file_size).value_or("");
  return {std::move(file), std::move(text)};
}

Source Source::read_foreign(const fs::path& file) try { return read(file); } catch (const Error& error) {
  return {file, "", error.what()};
}

json::object Source::parsed() const {
  try {
    json::object settings = parse_settings(text);
    settings.erase("$schema");
    return settings;
  } catch (const BadInput& error) {
    throw Error(fmt::format("{}: {}", file.native(), error.what()));
  }
}

std::string Source::located(std::string_view message) const {
  if (file.empty()) return std::string(message);
  std::size_t at = 0;
  for (const auto part : std::views::split(message.substr(0, message.find_first_of(": [")), '.')) {
    const std::size_t found = text.find(fmt::format("\"{}\"", std::string_view(part.begin(), part.end())), at);
    if (found != npos) at = found;
  }
  const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, at), '\n');
  return fmt::format("{}: on line {}: {}", file.native(), line, message);
}

Sources read_sources(const Home& home, const fs::path& folder, const Environment& environment) {
  const fs::path project = original_of(home, folder);
  Sources sources{Source::read(home.config_file())};
  if (const fs::path file = users_foreign_file(environment); !file.empty())
    sources.users_foreign = Source::read_foreign(file);
  FolderSources own = read_folder(home, project, sources.users_foreign);
  sources.project = std::move(own.project);
  sources.record = std::move(own.record);
  sources.foreign = std::move(own.foreign);
  sources.servers = Source::read_foreign(project / ".mcp.json");
  read_folders_above(home, project, environment, sources);
  sources.extensions = extensions::guarded_in(project, environment);
  sources.plugins = installed_plugins(home);
  sources.scripts = read_hook_scripts(sources, project);
  return sources;
}

bool are_current(const Sources& sources, const Environment& environment) {
  const auto holds = [](const auto& each) { return is_unchanged(each); };
  // The project's file may be the user's own, and then is left unread.
  return sources.users_foreign.file == users_foreign_file(environment) && holds(sources.users_foreign) &&
         holds(sources.user) && (sources.project.file == sources.user.file || holds(sources.project)) &&
         holds(sources.record) && std::ranges::all_of(sources.foreign, holds) &&
         std::ranges::all_of(sources.above, holds);
}

}  // namespace tenon::config
