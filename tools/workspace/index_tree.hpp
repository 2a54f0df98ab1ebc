#pragma once

#include <set>

#include "tools/workspace/ignore_rules.hpp"
#include "tools/workspace/listing.hpp"
#include "tools/workspace/watcher.hpp"

namespace tenon::tools {

// What the index knows. A folder goes by its prefix: "" for the project, else its path and a slash.
class Index::Tree {
 public:
  Tree(const fs::path& root, UserFolders user) : root_(root / ""), user_(std::move(user)) {}

  void refresh();
  void list(const std::string& prefix, const std::function<void(const Entry&)>& visit) const;
  bool is_watched();

  bool whole = true;
  std::uint64_t generation = 0;
  std::uint64_t revision = 1;
  std::optional<Changes> changes;  // Kept while somebody follows them.

 private:
  using Item = Listing::Item;

  struct Folder {
    Listing listing;
    IgnoreRules outer, rules;
    Watcher::Id watch = Watcher::none;
    bool revealed = false;  // What its next scan finds may have been there all along.
  };

  enum class Depth : char { entry, below };

  void scan_all();
  void scan(const std::string& prefix, Depth depth);
  void watch(const std::string& prefix, Folder& folder);
  void unwatch(const std::string& prefix, Folder& folder);
  void update(const std::string& prefix, const std::string& name);
  std::optional<Item> look_at(const Folder& folder, const std::string& path, int at, const char* name);
  void settle(const Folder& folder, const std::string& path, const std::optional<Item>& old,
              const std::optional<Item>& now, Depth depth, bool reported);
  void drop(const std::string& prefix, bool still_there);
  void note(const std::string& path, const Change& change);
  void follow_repositories(std::set<std::string>& prefixes);

  const std::string root_;  // Ends in a slash.
  const UserFolders user_;
  std::map<std::string, Folder> folders_;
  std::size_t entries_ = 0;
  Stamp root_stamp_;
  Watcher watcher_;
  std::map<Watcher::Id, std::string> watched_;
  std::set<std::string> unwatched_;  // These are scanned for every query.
  std::set<std::string> tops_;       // Of repositories, and the project's.
  bool hard_link_seen_ = false;
};

}  // namespace tenon::tools
