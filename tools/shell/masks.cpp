#include "tools/shell/masks.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/channel.hpp"
#include "tools/shell/enclosure.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/workspace/repository.hpp"

namespace tenon::tools {
namespace {

// By these git takes hidden files for binary, and so shows no line of them from its history.
std::string attributes_for(const fs::path& tree, const std::vector<fs::path>& hidden) {
  std::string lines;
  for (const fs::path& path : hidden) {
    if (!is_inside(path, tree)) continue;
    std::string pattern = path.lexically_relative(tree);
    // A wildcard stands in for each character that would need quoting.
    std::ranges::replace_if(
        pattern, [](unsigned char byte) { return byte <= ' ' || byte == '[' || byte == '\\'; }, '?');
    lines += fmt::format("\n/{0} -diff\n/{0}/** -diff", pattern);
  }
  return lines;
}

// No .gitattributes can override what this folder says.
std::string info_order(const fs::path& git, const std::string& attributes) {
  const fs::path info = (git / trim(read_git_file(git / "commondir")) / "info").lexically_normal();
  std::string text = order(Order::git_info, info);
  for (const std::string name : {"exclude", "sparse-checkout", "attributes"}) {
    std::string content = read_git_file(info / name) + (name == "attributes" ? attributes : "");
    std::erase(content, '\0');
    if (!content.empty()) text.append(1, '\0').append(name).append(1, '\0').append(content);
  }
  return text;
}

}  // namespace

void Masks::add(const Survey::Mark& mark) {
  using Kind = Survey::Kind;
  const auto& [kind, path] = mark;
  // A rule that goes by more than the file's name would lose it if a folder above were renamed.
  const auto pin_unless = [&](const auto& rule) {
    if (!rule(rules_.folders.front() / "another folder" / mark.path.filename())) pin_folders_of(mark.path);
  };
  std::error_code error;
  if (kind == Kind::repository) {
    for (const fs::path& each : git_controls(path, home_)) {
      if (path.filename() != ".git" || !is_inside(each, path)) reserve(each);
    }
  } else if (kind == Kind::hidden && fs::is_symlink(path, error)) {
    if (const fs::path target = fs::canonical(path, error); !error && !is_inside(target, "/dev")) hide(target);
  } else if (kind == Kind::hidden || kind == Kind::unreadable) {
    orders_.push_back(order(Order::hide, path));
    if (kind == Kind::hidden) pin_unless(rules_.hides);
    if (kind == Kind::hidden) hidden_.push_back(path);
  } else if (kind == Kind::read_only || kind == Kind::link) {
    orders_.push_back(order(Order::protect, path));
    pin_unless(rules_.protects);
    if (kind == Kind::link) reserve(fs::weakly_canonical(path.parent_path() / fs::read_symlink(path, error), error));
  }
}

void Masks::hide(const fs::path& path) {
  if (!holds_writable(path)) {
    orders_.push_back(order(Order::hide, path));
    return pin_folders_of(path);
  }
  if (std::ranges::count(writable_, path) > 0 || path == "/") return;
  std::error_code error;  // All but the way to the project.
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    if (!entry->is_symlink(error)) hide(entry->path());
  }
}

void Masks::hide_socket(const fs::path& path) { orders_.push_back(order(Order::hide_socket, path)); }

std::vector<std::string> Masks::orders() const {
  std::vector<std::string> all{word::prepare};
  for (const fs::path& folder : pinned_) all.push_back(order(Order::pin, folder));
  all.insert(all.end(), orders_.begin(), orders_.end());

  constexpr std::size_t max_names = 100'000;  // In bytes, well within what a command line takes.
  std::map<fs::path, std::string> by_tree;
  for (const fs::path& path : hidden_) {
    std::string& names = by_tree[work_tree_of(path.parent_path())];
    if (names.size() < max_names) names += '\0' + path.native();
  }
  for (const auto& [tree, names] : by_tree) {
    const fs::path folder = tree.empty() ? "" : git_folder(tree / ".git");
    if (folder.empty()) continue;
    all.push_back(order(Order::git_index, folder / "index") + '\0' + tree.native() + names);
    all.push_back(info_order(folder, attributes_for(tree, hidden_)));
  }
  return all;
}

std::function<bool(const fs::path&)> Masks::guard() const {
  return [writable = writable_, folders = rules_.folders, protects = rules_.protects, reserved = reserved_,
          pinned = pinned_](const fs::path& path) {
    if (!is_inside_any(path, writable) || std::ranges::count(writable, path) > 0) return true;
    std::error_code ignored;
    if (is_inside_any(path, reserved) || (pinned.contains(path) && !fs::exists(path, ignored))) return false;
    // With a file named HEAD, git may take any folder for a repository.
    return !is_inside_any(path, folders) || (path.filename() != "HEAD" && !protects(path));
  };
}

// It can be neither changed nor made.
void Masks::reserve(const fs::path& path) {
  if (!is_inside_any(path, writable_) || holds_writable(path) || !reserved_.insert(path).second) return;
  orders_.push_back(order(Order::protect, path));
  pin_folders_of(path);
}

void Masks::pin_folders_of(const fs::path& path) {
  for (fs::path folder = path.parent_path(); is_inside_any(folder, writable_) && !holds_writable(folder);) {
    pinned_.insert(folder);
    folder = folder.parent_path();
  }
}

bool Masks::holds_writable(const fs::path& path) const {
  return std::ranges::any_of(writable_, [&](const fs::path& each) { return is_inside(each, path); });
}

}  // namespace tenon::tools
