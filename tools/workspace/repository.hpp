// What a git repository says about which files to ignore. Its files are only read: git itself is never run.
#pragma once

#include <optional>
#include <vector>

#include "protocol/types/fd.hpp"
#include "tools/workspace/ignore.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::tools {

// Where the user's own settings are.
struct UserFolders {
  fs::path home;
  fs::path config;  // XDG_CONFIG_HOME. May be empty.
};

class Repository {
 public:
  // `top` ends in a slash. If it holds no repository, only the user's global patterns apply.
  Repository(std::string top, const UserFolders& user);

  // Whether `folder`, which ends in a slash, is the top of one.
  static bool is_at(const std::string& folder);

  const std::string& top() const { return top_; }
  // The global patterns, then those of info/exclude.
  const IgnorePatterns& patterns() const { return patterns_; }
  // Whether git's index has this file, or one in this folder. The path is absolute.
  bool tracks(std::string_view path);

  // The text of a further file that the rules depend on.
  std::string read_rules(const fs::path& file);
  bool rules_changed() const;
  bool reload_tracked();  // True if `tracks` may now answer differently.

 private:
  void read_config(const fs::path& file, int depth);
  void read_index(const fs::path& file, std::vector<std::size_t>& tracked) const;
  fs::path expanded(std::string_view path, const fs::path& folder) const;

  std::string top_;
  fs::path home_;
  fs::path git_;  // Empty if there is none.
  fs::path global_patterns_;
  std::size_t id_size_ = 20;
  IgnorePatterns patterns_;
  std::vector<std::pair<std::string, Stamp>> sources_;
  std::optional<std::vector<std::size_t>> tracked_;  // Sorted hashes of paths. Read on need.
  Stamp index_stamp_;
};

// Empty for a file that cannot be read, which git passes over too.
std::string read_git_file(const fs::path& file);

}  // namespace tenon::tools
