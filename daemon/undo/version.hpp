#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <sys/stat.h>

#include "protocol/types/fd.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::undo {

// Why undo has no copy of something. These are stored by number.
enum class Gap : std::uint8_t {
  none,
  ignored,
  excluded,
  secret,
  too_large,
  unreadable,
  special,
  git,
  late,
  full,
  unsaved,
  // Of a whole turn.
  more,
  not_ready,
  home,
  too_many,
  dropped,
  job,
};
std::string reason_for(Gap gap);
// Whether it is one of a changed file that the user may well take to be covered.
bool is_unexpected(Gap gap);
std::string warning_for(std::string_view name, Gap gap);  // Empty unless it is.

// Why a change may not be the work of the turn that it is listed under. These are stored by number.
enum class Doubt : std::uint8_t { none, other_command, job, late, crash, moved_in, saved, made_from_lost, split };
std::string reason_for(Doubt doubt);

// What is at a path: nothing, a file, a link or a folder.
struct Version {
  bool operator==(const Version&) const = default;

  bool exists() const { return mode != 0; }
  bool known() const { return gap == Gap::none; }
  mode_t type() const { return mode & S_IFMT; }
  bool is_file() const { return S_ISREG(mode); }
  bool is_folder() const { return S_ISDIR(mode); }
  bool same_content(const Version& other) const {
    return known() && other.known() && type() == other.type() && hash == other.hash;
  }

  static Version unknown(Gap gap) { return {S_IFREG, "", gap}; }

  mode_t mode = 0;
  std::string hash;  // The fingerprint of a file's bytes, or of a link's target.
  Gap gap = Gap::none;
};

struct Move {
  fs::path path;  // Absolute.
  Version from, to;
  std::int64_t sharing = 0;  // If the file still has this one, it is written in place, for all its names.
};

struct Found {
  Version version;
  std::string bytes;
  tools::Stamp stamp;
  std::int64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t sharing = 0;  // Stands for its inode and the number of its names. 0 if it has one.
};

inline constexpr std::int64_t largest_file = std::int64_t{256} << 20;

// Follows no link at the path's end. A file of more than `limit` bytes is not read.
Found look(const fs::path& path, std::int64_t limit);

// Finds nothing where a link stands in for one of the path's folders.
Found look_directly(const fs::path& path);

// In nanoseconds since 1970, by the clock that dates files. A file's is 0 if it is not recorded.
std::int64_t file_time_now();
std::int64_t birth_of(const fs::path& path);

// Relative to `root` where it lies below it, so that a project may move.
std::string name_of_path(const fs::path& root, const fs::path& path);
bool lies_in(std::string_view path, std::string_view folder);  // As is_inside, for plain paths in bulk.

}  // namespace tenon::undo
