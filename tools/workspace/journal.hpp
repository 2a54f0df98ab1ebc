// Lets the next process mend the files that a killed one was in the middle of changing.
#pragma once

#include <vector>

#include "tools/workspace/commit.hpp"

namespace tenon::tools {

// A file that tells of one commit while that lasts. If it cannot be written the commit goes on without, as that may be
// what frees the disk.
class Journal {
 public:
  // Mends what the journals in `folder` tell of, and keeps later ones there. Returns why any could not be mended.
  // Call it before the first commit.
  static std::vector<std::string> open_folder(const fs::path& folder);

  explicit Journal(std::span<const FileChange> changes);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // Before a change that takes more than one step. Until then it holds only names.
  void add_contents();

 private:
  bool add(const std::optional<std::string>& field) const;

  std::span<const FileChange> changes_;
  fs::path path_;
  Fd file_;  // Closed once nothing more is to be added.
};

}  // namespace tenon::tools
