// The one way in which tools change files.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

struct FileChange {
  fs::path path;                      // With links resolved.
  std::optional<std::string> before;  // The bytes that it must still have. Absent if it must not exist.
  std::optional<std::string> after;   // Absent to remove it.
  std::optional<mode_t> mode;         // For a new file, in place of the usual one.
};

// Learns of changes before they are made, so that they can be undone.
class Witness {
 public:
  virtual ~Witness() = default;
  // Must call `make`, and let pass what that throws.
  virtual void attend(std::span<const FileChange> changes, const std::function<void()>& make) = 0;
};

// Makes all the changes, or throws Error and makes none. Files keep their links, mode, owner and extended attributes;
// new files and folders get their mode from `umask`. Hold a FileLocks from reading `before` until this returns.
void commit(std::span<const FileChange> changes, mode_t umask, Witness* witness = nullptr);

// Throws Error for a file that exists and is read-only, even where this process could write it anyway.
void check_writable(const fs::path& path);

// Waits until no other thread of this process holds any of these files, and holds them while it lives.
class FileLocks {
 public:
  explicit FileLocks(std::span<const fs::path> resolved);
  FileLocks(const FileLocks&) = delete;
  FileLocks& operator=(const FileLocks&) = delete;
  ~FileLocks();

 private:
  std::vector<std::string> keys_;
};

}  // namespace tenon::tools
