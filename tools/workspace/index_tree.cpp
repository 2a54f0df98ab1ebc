#include "tools/workspace/index_tree.hpp"

#include <algorithm>
#include <cerrno>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tenon::tools {
namespace {

struct CloseFolder {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

std::vector<std::string> names_in(DIR* folder) {
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
    if (names.size() > Index::max_entries) break;
  }
  std::ranges::sort(names);
  return names;
}

Index::Kind kind_of(mode_t mode) {
  using enum Index::Kind;
  return S_ISREG(mode) ? file : S_ISDIR(mode) ? folder : S_ISLNK(mode) ? link : other;
}

}  // namespace

void Index::Tree::refresh() {
  if (folders_.empty()) return scan_all();
  std::set<std::pair<std::string, std::string>> names;
  std::set<std::string> prefixes;  // To scan with all below.
  const bool all_reported = watcher_.drain([&](Watcher::Id id, std::string_view name) {
    const auto found = watched_.find(id);
    if (found == watched_.end()) return;
    if (name.empty() || name == ".gitignore" || name == ".git") prefixes.insert(found->second);
    if (!name.empty()) names.emplace(found->second, name);
  });
  follow_repositories(prefixes);

  // New rules come first, so that no file is judged by the old.
  if (!all_reported || prefixes.erase("") != 0 || !root_stamp_.same_as(Stamp::at(root_))) scan_all();
  for (const std::string& prefix : prefixes) scan(prefix, Depth::below);
  for (const std::string& prefix : std::set(unwatched_)) scan(prefix, Depth::entry);
  hard_link_seen_ = false;
  for (const auto& [prefix, name] : names) update(prefix, name);
  if (hard_link_seen_) scan_all();  // A change is reported only under the name by which it was made.
}

void Index::Tree::follow_repositories(std::set<std::string>& prefixes) {
  for (const std::string& top : tops_) {
    Repository& repository = folders_.at(top).rules.repository();
    if (repository.rules_changed()) prefixes.insert(top);
    if (!repository.reload_tracked()) continue;
    for (auto each = folders_.find(top); each != folders_.end() && each->first.starts_with(top); ++each) {
      const auto& [prefix, folder] = *each;
      if (&folder.rules.repository() != &repository) continue;
      for (const Item& item : folder.listing.items()) {
        if (!item.matched) continue;
        const std::string_view name = folder.listing.name(item);
        if (item.ignored == repository.tracks((root_ + prefix).append(name))) prefixes.insert(prefix);
      }
    }
  }
}

void Index::Tree::scan_all() {
  root_stamp_ = Stamp::at(root_);
  Folder& top = folders_[""];
  top.rules = top.outer = IgnoreRules::above(root_, user_);
  tops_.insert("");
  scan("", Depth::below);
}

void Index::Tree::scan(const std::string& prefix, Depth depth) {
  const auto found = folders_.find(prefix);
  if (found == folders_.end()) return;
  Folder& folder = found->second;
  const std::string place = root_ + prefix;

  // Without its last slash, a link that has taken the folder's place is not followed.
  const int opened = ::open(place.substr(0, std::max<std::size_t>(place.size() - 1, 1)).c_str(),
                            O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  const bool gone = opened < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP);
  std::unique_ptr<DIR, CloseFolder> stream(opened < 0 ? nullptr : ::fdopendir(opened));
  if (!stream) {
    unwatch(prefix, folder);
    unwatched_.insert(prefix);
    folder.revealed = !gone;
    if (!gone) return;
  } else {
    watch(prefix, folder);  // Before it is read, so that no change falls in between.
  }
  std::vector<std::string> names = stream ? names_in(stream.get()) : std::vector<std::string>();
  if (const std::size_t room = max_entries - std::min(max_entries, entries_ - folder.listing.items().size());
      names.size() > room) {
    whole = false;
    names.resize(room);
  }

  const auto has = [&](const char* name) { return std::ranges::binary_search(names, std::string(name)); };
  for (const char* name : {".git", ".gitignore"}) {
    const std::optional<Item> known = folder.listing.find(name);
    if (has(name) ? !known || !known->stamp.vouches_for(Stamp::at(place + name)) : known.has_value()) {
      depth = Depth::below;
    }
  }
  if (depth == Depth::below) {
    const bool is_top = !prefix.empty() && has(".git") && Repository::is_at(place);
    folder.rules = is_top ? IgnoreRules(place, user_) : folder.outer;
    if (is_top) tops_.insert(prefix);
    if (!is_top && !prefix.empty()) tops_.erase(prefix);
    if (std::error_code error; has(".gitignore") && !fs::is_symlink(place + ".gitignore", error)) {
      folder.rules = folder.rules.with(place, read_git_file(place + ".gitignore"));
    }
  }

  const Listing old = std::exchange(folder.listing, {});
  for (const std::string& name : names) folder.listing.set(name, look_at(folder, prefix + name, opened, name.c_str()));
  folder.listing.compact();
  entries_ += folder.listing.items().size() - old.items().size();
  stream.reset();
  names = {};

  for (const Item& item : old.items()) {
    const std::string_view name = old.name(item);
    if (!folder.listing.find(name)) settle(folder, std::string(prefix).append(name), item, std::nullopt, depth, false);
  }
  for (const Item& item : folder.listing.items()) {
    const std::string_view name = folder.listing.name(item);
    settle(folder, std::string(prefix).append(name), old.find(name), item, depth, false);
  }
  folder.revealed = false;
}

void Index::Tree::watch(const std::string& prefix, Folder& folder) {
  const Watcher::Id id = watcher_.watch(root_ + prefix);
  if (id != folder.watch) unwatch(prefix, folder);
  folder.watch = id;
  if (id == Watcher::none) {
    unwatched_.insert(prefix);
  } else {
    unwatched_.erase(prefix);
    watched_[id] = prefix;
  }
}

void Index::Tree::unwatch(const std::string& prefix, Folder& folder) {
  const auto found = watched_.find(std::exchange(folder.watch, Watcher::none));
  if (found == watched_.end() || found->second != prefix) return;  // It has moved, and its watch with it.
  watcher_.forget(found->first);
  watched_.erase(found);
}

void Index::Tree::update(const std::string& prefix, const std::string& name) {
  const auto found = folders_.find(prefix);
  if (found == folders_.end()) return;
  Folder& folder = found->second;
  const std::string path = prefix + name;
  const std::optional<Item> old = folder.listing.find(name);
  std::optional<Item> now = look_at(folder, path, AT_FDCWD, (root_ + path).c_str());
  if (!old && !now) return;
  if (old && now) now->reports = static_cast<std::uint8_t>(old->reports + 1);
  if (!old && entries_ >= max_entries) {
    whole = false;
    return;
  }
  entries_ += std::size_t(now.has_value()) - std::size_t(old.has_value());
  folder.listing.set(name, now);
  settle(folder, path, old, now, Depth::below, true);
}

std::optional<Listing::Item> Index::Tree::look_at(const Folder& folder, const std::string& path, int at,
                                                  const char* name) {
  struct stat status{};
  if (::fstatat(at, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  const std::string absolute = root_ + path;
  Item item{.stamp = Stamp::of(status), .kind = kind_of(status.st_mode)};
  if (absolute.ends_with("/.git") || (item.kind == Kind::folder && ::faccessat(at, name, R_OK | X_OK, 0) != 0)) {
    item.ignored = true;
  } else {
    item.matched = folder.rules.match(absolute, item.kind == Kind::folder);
    item.ignored = item.matched && !folder.rules.repository().tracks(absolute);
  }
  if (at == AT_FDCWD && item.kind == Kind::file && status.st_nlink > 1) hard_link_seen_ = true;
  return item;
}

// Draws the consequences of an entry's going from `old` to `now`, of which one at least is there.
void Index::Tree::settle(const Folder& folder, const std::string& path, const std::optional<Item>& old,
                         const std::optional<Item>& now, Depth depth, bool reported) {
  const Item before = old.value_or(Item{}), after = now.value_or(Item{});
  const bool revealed = folder.revealed && !old;
  const bool renamed = !old || !now || before.ignored != after.ignored || before.kind != after.kind;
  const bool touched = !before.stamp.same_as(after.stamp);
  if (renamed) ++generation;
  if (before.matched != after.matched) ++revision;
  if (renamed || touched || !before.stamp.settled() || (reported && after.kind != Kind::folder)) {
    ++revision;
    note(path, {.stamp = after.stamp,
                .existed = old || revealed,
                .ignored = now ? after.ignored : before.ignored,
                .was_ignored = before.ignored || revealed,
                .touched = touched && !revealed});
  }

  if (before.is_entered() && !after.is_entered()) drop(path + '/', after.kind == Kind::folder);
  if (!after.is_entered() || (before.is_entered() && !touched && depth == Depth::entry)) return;
  Folder& inner = folders_[path + '/'];
  inner.rules = inner.outer = after.matched ? folder.rules.matching_all() : folder.rules;
  inner.revealed |= revealed || (before.kind == Kind::folder && before.ignored);
  scan(path + '/', Depth::below);
}

void Index::Tree::drop(const std::string& prefix, bool still_there) {
  for (auto each = folders_.find(prefix); each != folders_.end() && each->first.starts_with(prefix);) {
    auto& [its_prefix, folder] = *each;
    for (const Item& item : folder.listing.items()) {
      if (!changes) break;
      const std::string path = std::string(its_prefix).append(folder.listing.name(item));
      struct stat status{};
      const Stamp now = still_there && ::lstat((root_ + path).c_str(), &status) == 0 ? Stamp::of(status) : Stamp();
      note(path, {now, true, item.ignored || still_there, item.ignored, !now.same_as(item.stamp)});
    }
    entries_ -= folder.listing.items().size();
    unwatch(its_prefix, folder);
    unwatched_.erase(its_prefix);
    tops_.erase(its_prefix);
    each = folders_.erase(each);
  }
}

void Index::Tree::note(const std::string& path, const Change& change) {
  if (!changes) return;
  const auto each = changes->try_emplace(path, change).first;
  Change& sum = each->second;
  sum = {change.stamp, sum.existed, change.ignored, sum.was_ignored, sum.touched || change.touched};
  if (!sum.existed && !sum.stamp.exists()) changes->erase(each);
}

void Index::Tree::list(const std::string& prefix, const std::function<void(const Entry&)>& visit) const {
  const auto found = folders_.find(prefix);
  if (found == folders_.end()) return;
  const Listing& listing = found->second.listing;
  std::string path = prefix;
  for (const Item& item : listing.items()) {
    path.resize(prefix.size());
    visit({path.append(listing.name(item)), item.kind, item.ignored, item.stamp, item.matched, item.reports});
    if (item.is_entered()) list(path += '/', visit);
  }
}

bool Index::Tree::is_watched() {
  if (folders_.empty() && Watcher::may_miss_changes_in(root_)) return false;
  if (folders_.empty()) scan_all();
  if (!unwatched_.empty()) refresh();  // It may be only that a folder went while it was being scanned.
  return whole && unwatched_.empty();
}

}  // namespace tenon::tools
