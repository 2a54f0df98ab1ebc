#include "daemon/plugins/fetching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/plugin.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/git/git.hpp"

namespace tenon::plugins {
namespace {

using policy::disk::is_folder;

constexpr std::size_t max_plugin_entries = 100'000;
constexpr std::uintmax_t max_plugin_size = std::uintmax_t{1} << 30;

bool is_git_url(std::string_view text) {
  if (text.starts_with('-')) return false;
  if (const std::size_t end = text.find("://"); end != npos)
    return is_one_of(text.substr(0, end), "https http ssh git file");
  const std::string_view host = text.substr(0, text.find(':'));  // As in git@example.com:me/plugin.
  return host != text && holds(host, "@") && holds_only(host, std::string(name_characters) + "@.-");
}

std::string without_password(std::string url) {
  if (!url.starts_with("http")) return url;
  const std::size_t host = url.find("//") + 2;
  const std::size_t at = url.rfind('@', url.find('/', host));
  return at == npos ? url : url.erase(host, at + 1 - host);
}

void clone(const std::string& url, const session::Origin& origin, const fs::path& target, const std::stop_token& stop) {
  tools::Runner runner;
  Environment environment = origin.environment;
  environment["GIT_ALLOW_PROTOCOL"] = "https:http:ssh:git:file";
  runner.configure(std::move(environment), 022);
  const tools::Exit exit =
      tools::Git(runner, target.parent_path(), stop).attempt({"clone", "--quiet", "--depth=1", "--", url, target});
  if (exit.failure.empty()) return;
  throw Error(fmt::format("cannot fetch {}, as git {}: {}", summary(without_password(url), 200), exit.failure,
                          summary(exit.errors, 400)));
}

bool is_plugin(const fs::path& folder) {
  return policy::disk::exists(folder / config::manifest_file) ||
         any_word("SKILL.md skills commands agents hooks/hooks.json .mcp.json",
                  [&](std::string_view name) { return policy::disk::exists(folder / name); });
}

// A marketplace lists the plugins of its repository.
fs::path choose(const fs::path& root, const std::string& wanted, const std::string& shown) {
  const json::value market = config::Source::read(root / ".claude-plugin/marketplace.json").parsed();
  std::vector<std::string> names;
  for (const json::value& item : Peek(market)["plugins"].items()) {
    const Peek entry(item);
    if (!entry["source"].value().is_string()) continue;
    if (!wanted.empty() && entry["name"].text() == wanted) return path_within(root, entry["source"].text());
    names.push_back(summary(entry["name"].text(), 64));
  }
  if (wanted.empty() ? is_plugin(root) : is_folder(root / wanted)) return path_within(root, wanted);
  if (names.empty()) {
    throw BadInput(fmt::format("{} is no plugin: it has no {}, skills, commands, agents, hooks/hooks.json or .mcp.json",
                               shown, config::manifest_file));
  }
  throw BadInput(
      fmt::format("choose one of that marketplace's plugins, by #NAME after it: {}", fmt::join(names, ", ")));
}

// All of it is measured before any is copied.
std::vector<fs::directory_entry> entries_of_plugin(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::uintmax_t size = 0;
  for (fs::recursive_directory_iterator entry(folder); entry != end(entry); ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
      continue;
    }
    if (!entry->is_symlink() && entry->is_regular_file()) size += entry->file_size();
    entries.push_back(*entry);
    if (entries.size() > max_plugin_entries || size > max_plugin_size) {
      throw BadInput(fmt::format("a plugin may have {} files and folders, with {} GiB in all", max_plugin_entries,
                                 max_plugin_size >> 30));
    }
  }
  return entries;
}

void copy_files(const fs::path& from, const fs::path& to, const std::stop_token& stop) {
  if (is_inside(policy::disk::resolve(to), from)) throw BadInput(from.native() + " holds tenon's own files");
  fs::create_directory(to);
  for (const fs::directory_entry& entry : entries_of_plugin(from)) {
    if (stop.stop_requested()) throw Cancelled();
    const fs::path name = entry.path().lexically_relative(from);
    if (entry.is_symlink()) {
      const fs::path real = policy::disk::resolve(entry.path());
      if (!is_inside(real, from))
        throw BadInput(fmt::format("{} is a link that leads out of the plugin", summary(name.native(), 200)));
      fs::create_symlink(real.lexically_relative(entry.path().parent_path()), to / name);
    } else if (entry.is_directory()) {
      fs::create_directory(to / name);
    } else if (entry.is_regular_file()) {
      fs::copy_file(entry.path(), to / name);
    }
  }
}

}  // namespace

fs::path path_within(const fs::path& folder, const fs::path& name) {
  fs::path real = policy::disk::resolve(folder / name);
  if (!is_inside(real, policy::disk::resolve(folder)) || !policy::disk::exists(real))
    throw BadInput(fmt::format("the plugin has no {}", summary(name.native(), 200)));
  return real;
}

Fetched fetch(const std::string& source, const fs::path& cwd, const session::Origin& origin, const fs::path& target,
              const std::stop_token& stop) {
  if (source.empty() || printable(source) != source) throw BadInput("name a folder or a git URL");
  const std::size_t mark = is_folder(cwd / source) ? npos : source.rfind('#');
  const std::string wanted = mark == npos ? "" : source.substr(mark + 1);
  std::string place = source.substr(0, mark);

  fs::path root;
  if (!is_git_url(place)) {
    const std::string home = variable(origin.environment, "HOME");
    root = policy::disk::resolve(place.starts_with("~/") ? fs::path(home + place.substr(1)) : cwd / place);
    if (!is_folder(root))
      throw BadInput(fmt::format("{} is neither a folder nor a git URL", summary(without_password(place), 200)));
    place = root;
  }
  if (root.empty() || (is_folder(root / "objects") && policy::disk::exists(root / "HEAD"))) {
    root = target.parent_path() / "clone";
    clone(place, origin, root, stop);
  }

  place = without_password(place);
  while (place.ends_with('/')) place.pop_back();
  Fetched fetched{wanted.empty() ? place : wanted, wanted.empty() ? place : place + '#' + wanted};
  const fs::path chosen = choose(root, wanted, fetched.source);
  if (!is_plugin(chosen)) throw BadInput(fetched.source + " is no plugin");
  copy_files(chosen, target, stop);
  if (fetched.name.ends_with(".git")) fetched.name.resize(fetched.name.size() - 4);
  fetched.name.erase(0, fetched.name.find_last_of("/:") + 1);
  return fetched;
}

}  // namespace tenon::plugins
