#include "daemon/config/guarded.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include "daemon/config/additions.hpp"
#include "daemon/config/foreign.hpp"
#include "daemon/config/jsonc.hpp"
#include "daemon/config/plugin.hpp"
#include "daemon/policy/disk.hpp"
#include "daemon/policy/shell/script.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

constexpr std::size_t max_script_size = std::size_t{4} << 20;

// tenon's own comes last.
std::vector<GuardedFile> guarded_files(const Sources& sources) {
  std::vector<GuardedFile> files;
  files.reserve(sources.foreign.size() + 2);
  for (const Source& source : sources.foreign) files.push_back({&source, read_foreign(source).settings});
  files.push_back({&sources.servers, read_foreign(sources.servers).settings});
  files.push_back({&sources.project, sources.project.parsed()});
  for (GuardedFile& file : files) {
    take_users_own(file.settings);
    take_harmless(file.settings);
  }
  return files;
}

// The folder above, unless it has trust of its own.
const Sources* also_covered(const Sources& sources) { return sources.outer_is_trusted ? nullptr : sources.outer.get(); }

std::vector<GuardedFile> files_needing_trust(const Sources& sources) {
  std::vector<GuardedFile> files = guarded_files(sources);
  for (const Sources* outer = also_covered(sources); outer != nullptr; outer = also_covered(*outer))
    std::ranges::move(programs_in(*outer), std::back_inserter(files));
  return files;
}

std::vector<Hook> hooks_in(std::vector<GuardedFile> files) {
  Additions additions;
  for (GuardedFile& file : files) additions.take(*file.source, file.settings);
  return std::move(additions.hooks);
}

// The words that may name what it runs: a program, or what an interpreter is given.
std::vector<std::vector<policy::Word>> candidates_in(const Hook& hook) {
  std::string command = with_variables(hook.args ? command_line(hook) : hook.command, {{"CLAUDE_PROJECT_DIR", "."}});
  constexpr std::string_view root = "$CLAUDE_PROJECT_DIR";
  for (std::size_t at = 0; (at = command.find(root, at)) != npos;) command.replace(at, root.size(), ".");

  std::vector<std::vector<policy::Word>> all;
  for (const policy::Part& part : policy::read_script(command).parts) {
    if (part.words.empty()) continue;
    const bool interprets = part.program().starts_with("python") ||
                            is_one_of(part.program(), ". source sh bash zsh node bun deno tsx ruby perl php uv");
    if (interprets) all.emplace_back(part.words.begin() + 1, part.words.end());
    if (holds(part.words[0].text, "/")) all.push_back({part.words[0]});
  }
  return all;
}

}  // namespace

json::object take_harmless(json::object& settings) {
  json::object harmless;
  const auto move = [](json::object& from, json::object& to, std::string_view key) {
    if (const json::value* value = from.if_contains(key)) to[key] = *value;
    from.erase(key);
  };
  move(settings, harmless, "encoding");
  if (json::value* rules = settings.if_contains("permissions"); rules != nullptr && rules->is_object()) {
    json::object narrowing;
    for (const std::string_view key : {"deny", "ask"}) move(rules->get_object(), narrowing, key);
    harmless["permissions"] = std::move(narrowing);
    if (rules->get_object().empty()) settings.erase("permissions");
  }
  return harmless;
}

std::vector<std::string> take_users_own(json::object& settings) {
  std::vector<std::string> taken;
  json::object rest;
  for (const auto& [key, value] : settings) {
    if (is_users_alone(key)) {
      taken.emplace_back(key);
    } else if (!value.is_null()) {
      rest[key] = value;
    }
  }
  settings = std::move(rest);
  return taken;
}

std::string digest_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::vector<GuardedFile> programs_in(const Sources& sources) {
  std::vector<GuardedFile> files = guarded_files(sources);
  for (GuardedFile& file : files) {
    for (const auto& [key, value] : std::exchange(file.settings, {})) {
      if (is_one_of(key, "hooks disableAllHooks mcpServers")) file.settings[key] = value;
    }
  }
  return files;
}

std::vector<Hook> hooks_needing_trust(const Sources& sources) { return hooks_in(files_needing_trust(sources)); }

int height_of(const fs::path& file, const Sources& sources) {
  if (file == sources.user.file) return 0;
  for (const Sources* outer = sources.outer.get(); outer != nullptr; outer = outer->outer.get()) {
    if (file != outer->project.file && file != outer->servers.file && file != outer->record.file &&
        std::ranges::count(outer->foreign, file, &Source::file) == 0)
      continue;
    return static_cast<int>(std::ranges::distance(project_of(sources).lexically_relative(project_of(*outer))));
  }
  return 0;
}

std::map<fs::path, std::string> read_hook_scripts(const Sources& sources, const fs::path& project) {
  const auto has_hooks = [](const Source& source) { return holds(source.text, "hooks"); };
  if (!has_hooks(sources.project) && std::ranges::none_of(sources.foreign, has_hooks)) return {};

  std::map<fs::path, std::string> scripts;
  const auto take = [&](const policy::Word& word) {
    try {
      const fs::path file = policy::disk::resolve(project / word.text);
      const auto bytes = is_inside(file, project) ? read_file(file, max_script_size) : std::nullopt;
      if (bytes) scripts[file] = digest_of(*bytes);
      return bytes.has_value();
    } catch (const Error&) {
      return false;  // A folder, or a compiled program.
    }
  };
  for (const Hook& hook : hooks_in(guarded_files(sources))) {
    for (const auto& words : candidates_in(hook)) std::ignore = std::ranges::any_of(words, take);
  }
  return scripts;
}

Guarded guarded_in(const Sources& sources) {
  const fs::path project = project_of(sources);
  Guarded guarded;
  std::vector<std::string> digested;
  const auto label = [&](const fs::path& file) {
    return summary(file.lexically_relative(project).native(), 200) + ": ";
  };
  for (auto& [source, settings] : files_needing_trust(sources)) {
    if (settings.empty()) continue;
    const bool is_own = source == &sources.project;
    if (is_own) guarded.settings = settings;
    for (const std::string& line : lines_of(settings)) digested.push_back(is_own ? line : label(source->file) + line);
    Additions additions;
    additions.take(*source, settings);
    for (const auto& lines : {additions.lines(), lines_of(settings)}) {
      for (const std::string& line : lines) guarded.lines.push_back(label(source->file) + line);
    }
  }
  for (const Sources* folder = &sources; folder != nullptr; folder = also_covered(*folder)) {
    for (const auto& [file, digest] : folder->scripts) {
      digested.push_back(label(file) + digest);
      guarded.lines.push_back(label(file) + "a hook runs this script, as it is now");
    }
  }
  for (const auto& [file, line] : sources.extensions) {
    digested.push_back(label(file) + line);
    guarded.lines.push_back(label(file) + on_one_line(line));
  }
  if (guarded.lines.empty()) return guarded;

  std::ranges::sort(digested);
  guarded.digest = digest_of(serialize(to_json(digested)));
  const json::value record = sources.record.parsed();
  guarded.trust = Peek(record)["declined"].text() == guarded.digest ? Trust::declined : Trust::undecided;
  if (Peek(record)["trusted"].text() == guarded.digest) guarded.trust = Trust::trusted;
  return guarded;
}

}  // namespace tenon::config
