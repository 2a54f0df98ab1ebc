#pragma once

#include <map>
#include <mutex>
#include <set>
#include <stop_token>
#include <unordered_map>

#include <sys/stat.h>

#include "tools/shell/confinement.hpp"
#include "tools/workspace/watcher.hpp"

namespace tenon::tools {

// Finds what the sandbox must treat specially in its folders, ignored ones too. After the first time, it reads only the
// folders that have changed. Any thread may use it.
class Survey {
 public:
  enum class Kind : char { hidden, unreadable, read_only, link, socket, repository };  // A link is a read-only one.
  struct Mark {
    Kind kind;
    fs::path path;
  };

  // Sessions with the same folders and rules share one, and the last stays for the next session.
  static std::shared_ptr<Survey> of(const Confinement& confinement);
  explicit Survey(Confinement confinement) : confinement_(std::move(confinement)) {}

  // As things are now. Throws Cancelled.
  std::vector<Mark> marks(const std::stop_token& stop);

 private:
  struct Folder {
    Watcher::Id watch = Watcher::none;
    ino_t inode = 0;
    std::int64_t changed = 0;
    std::vector<std::string> folders;  // In it.
  };

  void find_changes();
  void read(const std::string& path);
  void watch(const std::string& path, Folder& folder);
  void forget(const std::string& path);
  bool find_hard_links();

  const Confinement confinement_;
  std::mutex mutex_;
  Watcher watcher_;
  std::map<std::string, Folder> folders_;
  std::unordered_map<Watcher::Id, std::string> watched_;
  std::set<std::string> unwatched_;
  std::set<std::string> stale_;
  std::map<std::string, std::vector<Mark>> marks_;  // By folder.
  std::map<ino_t, nlink_t> linked_;                 // Hidden files that have other names.
};

}  // namespace tenon::tools
