#include "tools/shell/survey.hpp"

#include <algorithm>
#include <cerrno>
#include <ctime>

#include <dirent.h>
#include <unistd.h>

#include "protocol/types/error.hpp"

namespace tenon::tools {
namespace {

// Editors and dev servers draw on the same allowance.
std::size_t max_watches() {
  static const std::size_t most = std::stoul(read_file("/proc/sys/fs/inotify/max_user_watches", 99).value_or("0")) / 4;
  return most;
}

// Zero while it is so recent that a further change might leave it the same.
std::int64_t change_time(const struct stat& status) {
  return std::time(nullptr) - status.st_ctim.tv_sec < 2 ? 0 : status.st_ctim.tv_sec;
}

}  // namespace

std::shared_ptr<Survey> Survey::of(const Confinement& confinement) {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<Survey>> all;
  static std::shared_ptr<Survey> last;
  const std::scoped_lock lock(mutex);
  std::erase_if(all, [](const auto& each) { return each.expired(); });
  for (const auto& each : all) {
    const auto survey = each.lock();
    if (survey && survey->confinement_.folders == confinement.folders &&
        survey->confinement_.rules == confinement.rules)
      return last = survey;
  }
  last = std::make_shared<Survey>(confinement);
  all.push_back(last);
  return last;
}

std::vector<Survey::Mark> Survey::marks(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  find_changes();
  do {
    while (!stale_.empty()) {
      if (stop.stop_requested()) throw Cancelled();
      const std::string path = *stale_.begin();
      read(path);
      stale_.erase(path);
    }
  } while (find_hard_links());
  std::vector<Mark> all;
  for (const auto& [folder, marks] : marks_) all.insert(all.end(), marks.begin(), marks.end());
  return all;
}

void Survey::find_changes() {
  const bool whole = watcher_.drain([this](Watcher::Id id, std::string_view name) {
    const auto found = watched_.find(id);
    if (found == watched_.end()) return;
    stale_.insert(found->second);
    const std::string inner = (found->second == "/" ? "/" : found->second + '/').append(name);
    if (folders_.contains(inner)) stale_.insert(inner);
  });
  const auto compare = [&](const std::string& path) {
    struct stat status{};
    const auto known = folders_.find(path);
    if (known == folders_.end() || ::lstat(path.c_str(), &status) != 0 || status.st_ino != known->second.inode ||
        ((unwatched_.contains(path) || !whole) && status.st_ctim.tv_sec != known->second.changed)) {
      stale_.insert(path);
    }
  };
  for (const fs::path& root : confinement_.folders) compare(root);
  for (const std::string& path : unwatched_) compare(path);
  if (whole) return;
  for (const auto& [path, folder] : folders_) compare(path);
}

void Survey::read(const std::string& path) {
  const fs::path here = path;
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return forget(path);
  if (const auto known = folders_.find(path); known != folders_.end() && known->second.inode != status.st_ino)
    forget(path);
  Folder& folder = folders_[path];
  folder.inode = status.st_ino;
  folder.changed = change_time(status);
  watch(path, folder);

  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(path.c_str()), ::closedir);
  if (!listing && errno != EACCES && errno != ENOENT && errno != ENOTDIR)
    throw_errno("the sandbox cannot list " + path);
  std::vector<Mark> marks;
  if (!listing || (status.st_uid == ::geteuid() && (status.st_mode & S_IXUSR) == 0)) {
    marks.push_back({Kind::unreadable, here});
  }
  const bool is_root = std::ranges::count(confinement_.folders, here) > 0;
  const bool is_protected = !is_root && confinement_.protects(here);
  const bool is_git = path.ends_with("/.git");
  std::vector<std::string> inner;
  int signs_of_git = 0;
  while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    const fs::path file = here / name;
    int type = entry->d_type;
    if (type == DT_UNKNOWN && ::lstat(file.c_str(), &status) == 0) type = IFTODT(status.st_mode);

    if (name == ".git") marks.push_back({Kind::repository, file});
    if (!is_git && (name == "HEAD" || name == "objects") && ++signs_of_git == 2)
      marks.push_back({Kind::repository, here});
    if (type == DT_SOCK) marks.push_back({Kind::socket, file});
    if (confinement_.hides(file) || (type == DT_REG && linked_.contains(entry->d_ino))) {
      marks.push_back({Kind::hidden, file});
      continue;
    }
    if ((!is_protected || type == DT_LNK) && confinement_.protects(file)) {
      marks.push_back({type == DT_LNK ? Kind::link : Kind::read_only, file});
    }
    const bool is_replaced = path == "/" && (name == "proc" || name == "sys" || name == "dev" || name == "run");
    if (type == DT_DIR && !is_git && !is_replaced) inner.push_back(file);
  }

  std::ranges::sort(inner);
  for (const std::string& each : folder.folders) {
    if (std::ranges::binary_search(inner, each)) continue;
    forget(each);
    stale_.erase(each);
  }
  for (const std::string& each : inner) {
    if (!folders_.contains(each)) stale_.insert(each);
  }
  folder.folders = std::move(inner);
  marks_.erase(path);
  if (!marks.empty()) marks_[path] = std::move(marks);
}

// Each time, as a new folder may have the old one's name and inode.
void Survey::watch(const std::string& path, Folder& folder) {
  if (const auto old = watched_.find(folder.watch); old != watched_.end() && old->second == path) watched_.erase(old);
  folder.watch = watched_.size() < max_watches() ? watcher_.watch(path) : Watcher::none;
  if (folder.watch == Watcher::none) {
    unwatched_.insert(path);
    return;
  }
  unwatched_.erase(path);
  // A folder that has moved, or is mounted twice, keeps its watch.
  if (const std::string other = std::exchange(watched_[folder.watch], path); folders_.contains(other)) {
    unwatched_.insert(other);
  }
}

void Survey::forget(const std::string& path) {
  const auto node = folders_.extract(path);
  if (!node) return;
  const Folder& folder = node.mapped();
  if (const auto found = watched_.find(folder.watch); found != watched_.end() && found->second == path) {
    watcher_.forget(folder.watch);
    watched_.erase(found);
  }
  unwatched_.erase(path);
  marks_.erase(path);
  for (const std::string& each : folder.folders) {
    forget(each);
    stale_.erase(each);
  }
}

// True if every folder must be read again, for the other names of a hidden file.
bool Survey::find_hard_links() {
  std::map<ino_t, nlink_t> linked;
  for (const auto& [folder, marks] : marks_) {
    for (const auto& [kind, path] : marks) {
      struct stat status{};
      if (kind == Kind::hidden && ::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
          status.st_nlink > 1 && confinement_.hides(path)) {
        linked[status.st_ino] = status.st_nlink;
      }
    }
  }
  if (linked == linked_) return false;
  linked_ = std::move(linked);
  for (const auto& [path, folder] : folders_) stale_.insert(path);
  return true;
}

}  // namespace tenon::tools
