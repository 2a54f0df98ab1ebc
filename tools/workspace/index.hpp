// A project's files, listed once and then kept current. Get it from Workspace::index.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "protocol/types/fd.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::tools {

struct UserFolders;

// Any worker may use it. Each query first takes in what has changed, and the first one walks the project.
// Paths are relative to the project, and may be any bytes. No link is followed.
class Index {
 public:
  enum class Kind : char { file, link, folder, other };

  struct Entry {
    std::string_view path;
    Kind kind = Kind::file;
    bool ignored = false;  // By git's rules. So are .git and unreadable folders. Such a folder's content is not listed.
    Stamp stamp;
    bool matched = false;      // By an ignore rule, even if it is not ignored because git tracks it.
    std::uint8_t reports = 0;  // Goes round as changes are reported, even those that leave the stamp as it was.
  };

  struct Change {
    Stamp stamp;           // As it is now.
    bool existed = false;  // Or may have, inside a folder that was ignored.
    bool ignored = false;
    bool was_ignored = false;
    bool touched = false;  // Else it may be only the ignore rules that changed.
  };
  using Changes = std::map<std::string, Change>;

  static constexpr std::size_t max_entries = 300'000;

  // The one of this project, which lives while anybody holds it. No I/O.
  static std::shared_ptr<Index> of(const fs::path& root, const UserFolders& user);

  Index(const fs::path& root, const UserFolders& user);
  ~Index();

  // Visits all below `folder` ("" is the project) by name, each folder right before what it holds.
  // `visit` must not use the index.
  // False if some are missing, as there are more than max_entries.
  bool list(std::string_view folder, const std::function<void(const Entry&)>& visit);

  // Differs whenever a name has come or gone, or is ignored no more or anew.
  std::uint64_t generation();

  // Differs whenever anything has changed, a file's content too. Never 0. It takes some microseconds, so ask before
  // each use of what was derived from the files; if it differs, `list` them and compare their stamps.
  std::uint64_t revision();

  // Whether all entries are known and every change is reported, so that no query needs to scan a folder.
  bool is_watched();

  // The project's one T, made on first use. It lives as long as the index, so it must not hold that. No I/O.
  template <class T>
  std::shared_ptr<T> kept() {
    const std::scoped_lock lock(kept_mutex_);
    std::shared_ptr<void>& slot = kept_[typeid(T)];
    if (!slot) slot = std::make_shared<T>();
    return std::static_pointer_cast<T>(slot);
  }

  // For the one who follows the changes: lists the project as `list` does, and keeps those that come after that.
  bool follow(const std::function<void(const Entry&)>& visit);
  std::optional<Changes> take_changes();  // Nothing if there are too many entries.
  void unfollow();

 private:
  class Tree;

  std::mutex mutex_;
  std::unique_ptr<Tree> tree_;
  std::mutex kept_mutex_;
  std::map<std::type_index, std::shared_ptr<void>> kept_;
};

}  // namespace tenon::tools
