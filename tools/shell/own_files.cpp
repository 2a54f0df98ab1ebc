#include "tools/shell/own_files.hpp"

#include <sys/stat.h>

namespace tenon::tools {

bool OwnFiles::has(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = stamps_.find(path);
  struct stat status{};
  return found != stamps_.end() && ::lstat(path.c_str(), &status) == 0 && found->second.same_as(Stamp::of(status));
}

void OwnFiles::Maker::is_naming(const fs::path& path) {
  struct stat status{};
  if (named_.contains(path) || ::lstat(path.c_str(), &status) != 0 || files_->has(path))
    named_[path] = std::time(nullptr);
}

OwnFiles::Maker::~Maker() {
  constexpr std::time_t time_to_write = 2;  // A later change may be the user's, while a long command ran.
  const std::scoped_lock lock(files_->mutex_);
  for (const auto& [path, named] : named_) {
    struct stat status{};
    if (::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_ctim.tv_sec <= named + time_to_write)
      files_->stamps_[path] = Stamp::of(status);
  }
}

}  // namespace tenon::tools
