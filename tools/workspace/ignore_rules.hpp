#pragma once

#include <memory>

#include "tools/workspace/repository.hpp"

namespace tenon::tools {

// The ignore rules in force in one folder. Paths are absolute, and those of folders to enter end in a slash.
class IgnoreRules {
 public:
  IgnoreRules() = default;

  // Those of the folders above a project. A repository that ignores the whole project has no say in it.
  static IgnoreRules above(const std::string& root, const UserFolders& user);

  // Those of a repository's top, before its .gitignore. No rule from outside reaches into it.
  IgnoreRules(const std::string& top, const UserFolders& user);

  IgnoreRules with(const std::string& folder, std::string_view gitignore) const;
  // For a folder that is ignored, but holds tracked files.
  IgnoreRules matching_all() const;

  bool match(std::string_view path, bool is_folder) const;
  Repository& repository() const { return *repository_; }

 private:
  struct Layer {
    std::shared_ptr<const Layer> outer;
    std::size_t folder_length = 0;
    IgnorePatterns patterns;
  };

  std::shared_ptr<Repository> repository_;
  std::shared_ptr<const Layer> innermost_;
  bool match_all_ = false;
};

}  // namespace tenon::tools
