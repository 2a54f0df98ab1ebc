#include "daemon/plugins/plugins.hpp"

#include <cstdio>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/additions.hpp"
#include "daemon/config/guarded.hpp"
#include "daemon/config/plugin.hpp"
#include "daemon/extensions/shelf.hpp"
#include "daemon/plugins/fetching.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/words.hpp"

namespace tenon::plugins {
namespace {

constexpr std::string_view source_file = ".tenon-source";
constexpr std::size_t max_named_paths = 500;

// It is one folder's name, whatever it came from.
std::string checked_name(const std::string& name) {
  if (name.empty() || name.size() > 64 || holds_any(name.substr(0, 1), ".-") ||
      !holds_only(name, std::string(name_characters) + ".-")) {
    throw BadInput(fmt::format("\"{}\" is no name for a plugin: that has letters, digits, dots, dashes and underscores",
                               summary(name, 80)));
  }
  return name;
}

// Each once, with its links resolved.
std::set<fs::path> paths_under(std::string_view key, Peek manifest, const fs::path& folder) {
  if (manifest[key].items().size() > max_named_paths)
    throw BadInput(fmt::format("a plugin's manifest may name {} paths under {}", max_named_paths, key));
  std::set<fs::path> paths;
  for (const fs::path& path : config::paths_named(manifest[key])) paths.insert(path_within(folder, path));
  return paths;
}

// Sessions look only in the usual folders, so what the manifest has elsewhere is copied there.
void gather_parts(const fs::path& folder, Peek manifest, const std::string& name, const fs::path& spare) {
  for (const std::string_view kind : {"skills", "commands", "agents"}) {
    std::set<fs::path> paths = paths_under(kind, manifest, folder);
    if (kind == "skills" && policy::disk::exists(folder / "SKILL.md")) paths.insert(path_within(folder, "."));
    for (const fs::path& from : paths) {
      const fs::path usual = policy::disk::resolve(folder / kind);
      if (is_inside(from, usual)) continue;
      const bool is_one = !fs::is_directory(from) || policy::disk::exists(from / "SKILL.md");
      using enum fs::copy_options;
      fs::copy(from, spare, recursive | copy_symlinks);  // By way of another place, as one may be inside the other.
      fs::create_directories(usual);
      const fs::path own_name = fs::equivalent(from, folder) ? fs::path(name) : from.filename();
      fs::copy(spare, is_one ? usual / own_name : usual, recursive | skip_existing | skip_symlinks);
      fs::remove_all(spare);
    }
  }
}

std::string source_of(const fs::path& folder) { return read_file(folder / source_file, 10'000).value_or("its folder"); }

struct Described {
  method::PluginInfo info;
  std::vector<std::string> problems;  // With its JSON files.
  bool is_of_use = false;
};

template <class Item>
void add_names(std::vector<std::string>& parts, std::string_view kind, const std::vector<Item>& items) {
  std::set<std::string> names;
  for (const Item& item : items) names.insert(item.name.substr(item.name.find(':') + 1));
  if (!names.empty()) parts.push_back(fmt::format("{}: {}", kind, fmt::join(names, ", ")));
}

// No line may name the folder, as the digest of a preview must be that of the plugin which is then added.
std::string without_folder(std::string line, const fs::path& folder) {
  const std::string start = folder / "";
  for (std::size_t at = 0; (at = line.find(start, at)) != npos;) line.erase(at, start.size());
  return line;
}

Described describe(const config::Plugin& plugin) {
  const fs::path& folder = plugin.folder;
  Described made{{.name = to_utf8(folder.filename()), .source = to_utf8(source_of(folder))}};
  method::PluginInfo& info = made.info;
  const auto shelf = extensions::Shelf::at(folder, extensions::Scope::plugin);
  if (!shelf) throw Error(fmt::format("the plugin {} has just been removed", info.name));
  add_names(info.parts, "skills", shelf->skills);
  add_names(info.parts, "commands", shelf->commands);
  add_names(info.parts, "agents", shelf->agents);
  config::Additions additions;
  for (const config::Source& source : plugin.sources) {  // As they are written, so that no line names the folder.
    config::Source named = source;
    named.file = source.file.lexically_relative(folder);
    additions.take(config::Plugin{{}, {std::move(named)}});
  }
  for (std::string& line : additions.lines()) info.parts.push_back(std::move(line));
  for (const auto& [file, line] : shelf->guarded) {
    info.parts.push_back(
        fmt::format("{}: {}", summary(file.lexically_relative(folder).native(), 200), config::on_one_line(line)));
  }
  made.is_of_use = !info.parts.empty();
  for (const std::string& problem : shelf->problems) info.parts.push_back(without_folder(problem, folder));
  info.digest = config::digest_of(serialize(to_json(info.parts)));
  made.problems = std::move(additions.warnings);
  if (!made.problems.empty()) return made;
  const json::value manifest = config::manifest_in(plugin.sources[0]);
  info.version = summary(Peek(manifest)["version"].text(), 40);
  info.description = summary(Peek(manifest)["description"].text(), 300);
  return made;
}

void write_source(const fs::path& folder, const std::string& source) {
  fs::remove_all(folder / source_file);
  const Fd file(::open((folder / source_file).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), source)) throw_errno("cannot write in " + folder.native());
}

}  // namespace

Candidate::Candidate(const Home& home, const std::string& source, const fs::path& cwd, const session::Origin& origin,
                     const std::stop_token& stop)
    : home_(home), scratch_(home) {
  const fs::path files = scratch_ / ".files";
  const Fetched fetched = fetch(source, cwd, origin, files, stop);
  config::Source written = config::Source::read(files / config::manifest_file);
  written.file = config::manifest_file;
  const json::value manifest = config::manifest_in(written);
  const Peek own_name = Peek(manifest)["name"];
  const std::string name = own_name ? std::string(own_name.text()) : fetched.name;
  const fs::path installed = config::plugins_folder(home) / checked_name(name);
  if (policy::disk::exists(installed) && source_of(installed) != fetched.source) {
    throw Error(fmt::format("there is a plugin {0} already, from {1}; `tenon plugin remove {0}` makes room", name,
                            source_of(installed)));
  }
  for (const char* key : {"hooks", "mcpServers"}) paths_under(key, Peek(manifest), files);
  gather_parts(files, Peek(manifest), name, scratch_ / ".spare");
  write_source(files, fetched.source);
  folder_ = scratch_ / ".named" / name;
  fs::create_directory(folder_.parent_path());
  fs::rename(files, folder_);

  Described described = describe(config::read_plugin(folder_));
  if (!described.problems.empty()) throw Error(fmt::format("the plugin is broken: {}", described.problems[0]));
  if (!described.is_of_use) {
    described.info.parts.insert(described.info.parts.begin(), name + " has nothing that tenon can use");
    throw Error(fmt::to_string(fmt::join(described.info.parts, "\n")));
  }
  info_ = std::move(described.info);
}

void Candidate::install() const {
  const fs::path target = config::plugins_folder(home_) / info_.name;
  const bool updates = policy::disk::exists(target);
  if (!updates) fs::remove_all(config::data_of_plugin(target));  // Of a namesake whose removal was cut short.
  fs::create_directories(config::data_of_plugin(target));
  const unsigned how = updates ? RENAME_EXCHANGE : 0;
  if (::renameat2(AT_FDCWD, folder_.c_str(), AT_FDCWD, target.c_str(), how) != 0)
    throw_errno("cannot install " + target.native());
}

std::vector<method::PluginInfo> list(const Home& home) {
  std::vector<method::PluginInfo> all;
  for (const config::Plugin& plugin : config::installed_plugins(home)) {
    Described described = describe(plugin);
    for (const std::string& problem : described.problems)
      described.info.parts.push_back("broken: " + summary(problem, 400));
    all.push_back(std::move(described.info));
  }
  return all;
}

void remove(const Home& home, const std::string& name) {
  const fs::path folder = config::plugins_folder(home) / checked_name(name);
  if (!policy::disk::exists(folder))
    throw NotFound(fmt::format("there is no plugin {}; `tenon plugin list` lists them", name));
  const hooks::Scratch scratch(home);
  fs::rename(folder, scratch / name);  // So that no turn finds half of it.
  fs::remove_all(config::data_of_plugin(folder));
}

}  // namespace tenon::plugins
