#include "daemon/undo/version.hpp"

#include <cerrno>
#include <ctime>

#include <fcntl.h>
#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::undo {
namespace {

constexpr std::int64_t nanoseconds = 1'000'000'000;

Gap read_into(Found& found, const fs::path& path, std::int64_t limit) {
  if (S_ISLNK(found.version.mode)) {
    std::error_code error;
    found.bytes = fs::read_symlink(path, error);
    return error ? Gap::unreadable : Gap::none;
  }
  if (!found.version.is_file()) return Gap::special;
  if (found.size > limit) return Gap::too_large;
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
  try {
    found.bytes = read_all(file.get(), "", limit);
  } catch (const Error&) {
    return Gap::unreadable;
  }
  // A write in the meantime must show in the stamp.
  if (struct stat status{}; ::fstat(file.get(), &status) == 0 && !tools::Stamp::of(status).same_as(found.stamp)) {
    return Gap::late;
  }
  return Gap::none;
}

}  // namespace

std::string reason_for(Gap gap) {
  switch (gap) {
    case Gap::none: break;
    case Gap::ignored: return "it is, or was, ignored by git's rules";
    case Gap::excluded: return "undo.exclude leaves it out";
    case Gap::secret: return "no copy is made of a secret file, or of one that holds a key of tenon's";
    case Gap::too_large: return "it is larger than undo.max_file_mb";
    case Gap::unreadable: return "it cannot be read";
    case Gap::special: return "it is a pipe, socket or device";
    case Gap::git: return "tenon leaves git's own files alone";
    case Gap::late: return "it changed before a copy of it was saved";
    case Gap::full: return "there is no room for it within undo.max_mb";
    case Gap::unsaved: return "the edit went to an editor's unsaved text, where the editor's own undo has it";
    case Gap::job: return "what a background job has changed since the turn ended";
    case Gap::more: return "more files than are named here";
    case Gap::not_ready: return "a command ran before the project's files were listed, so its changes may be missing";
    case Gap::home: return "what commands do: the project is the home folder, or lies above it";
    case Gap::too_many:
      return fmt::format("what commands do: the project has over {} files that are not ignored",
                         tools::Index::max_entries);
    case Gap::dropped: return "a turn's checkpoint was dropped to stay within undo.max_mb";
  }
  return "";
}

bool is_unexpected(Gap gap) {
  return gap == Gap::secret || gap == Gap::too_large || gap == Gap::unreadable || gap == Gap::late ||
         gap == Gap::full || gap == Gap::unsaved;
}

std::string warning_for(std::string_view name, Gap gap) {
  return is_unexpected(gap) ? fmt::format("Undo cannot take back the change to {}: {}.", name, reason_for(gap)) : "";
}

std::string reason_for(Doubt doubt) {
  switch (doubt) {
    case Doubt::none: break;
    case Doubt::other_command: return "another session's command was running too";
    case Doubt::job: return "a background job was running";
    case Doubt::late: return "it may have changed just before or after the command";
    case Doubt::crash: return "tenon stopped during the command, so it may have changed later";
    case Doubt::moved_in: return "it was moved here from a place that undo does not cover, and may be the only copy";
    case Doubt::made_from_lost: return "it may have been made from a deleted file that undo cannot bring back";
    case Doubt::split: return "it was moved along with files that undo cannot move back, such as .git; `mv` can";
    case Doubt::saved: return "an editor saved it at about the same time";
  }
  return "";
}

Found look(const fs::path& path, std::int64_t limit) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) {
    return {errno == ENOENT || errno == ENOTDIR ? Version() : Version::unknown(Gap::unreadable)};
  }
  Found found{{status.st_mode}, "", tools::Stamp::of(status), static_cast<std::int64_t>(status.st_ino), status.st_size};
  if (found.version.is_folder()) return found;
  if (status.st_nlink > 1) found.sharing = static_cast<std::int64_t>(status.st_ino << 16U ^ status.st_nlink);
  found.version.gap = read_into(found, path, limit);
  if (found.version.known()) found.version.hash = fingerprint(found.bytes);
  return found;
}

Found look_directly(const fs::path& path) {
  std::error_code error;
  const fs::path folder = fs::canonical(path.parent_path(), error);
  if (error == std::errc::permission_denied) return {Version::unknown(Gap::unreadable)};
  return folder == path.parent_path() ? look(path, largest_file) : Found();
}

std::int64_t file_time_now() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return now.tv_sec * nanoseconds + now.tv_nsec;
}

std::int64_t birth_of(const fs::path& path) {
  struct statx status{};
  const bool known = ::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) == 0 &&
                     (status.stx_mask & STATX_BTIME) != 0;
  return known ? status.stx_btime.tv_sec * nanoseconds + status.stx_btime.tv_nsec : 0;
}

bool lies_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::string name_of_path(const fs::path& root, const fs::path& path) {
  if (path == root || !lies_in(path.native(), root.native())) return path;
  return path.native().substr((root / "").native().size());
}

}  // namespace tenon::undo
