#include "tools/workspace/draft.hpp"

#include <cerrno>
#include <map>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

using Attributes = std::map<std::string, std::string>;

Attributes attributes_of(int file) {
  Attributes attributes;
  if (::flistxattr(file, nullptr, 0) <= 0) return attributes;
  std::string names(XATTR_LIST_MAX, '\0'), value(XATTR_SIZE_MAX, '\0');
  const ssize_t length = ::flistxattr(file, names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < length; name += std::string_view(name).size() + 1) {
    const ssize_t size = ::fgetxattr(file, name, value.data(), value.size());
    if (size >= 0) attributes.emplace(name, value.substr(0, size));
  }
  return attributes;
}

// Access control lists are attributes too, and a new file may have inherited one that the old file lacks.
bool copy_attributes(const fs::path& from, int to) {
  const Fd source(::open(from.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const Attributes wanted = attributes_of(source.get()), present = attributes_of(to);
  for (const auto& [name, value] : present) {
    if (!wanted.contains(name) && ::fremovexattr(to, name.c_str()) != 0) return false;
  }
  for (const auto& [name, value] : wanted) {
    if (present.contains(name) && present.at(name) == value) continue;
    if (::fsetxattr(to, name.c_str(), value.data(), value.size(), 0) != 0) return false;
  }
  return true;
}

fs::path temporary_for(const fs::path& target) {
  return target.parent_path() / (".tenon-" + fingerprint(target.filename().native()));
}

}  // namespace

// A draft is locked while its process lives, so one that is not was left by a crash.
void Draft::remove_abandoned(const fs::path& target) {
  const fs::path temporary = temporary_for(target);
  const Fd file(::open(temporary.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (file && (::flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) ::unlink(temporary.c_str());
}

std::unique_ptr<Draft> Draft::make(const fs::path& target, std::string_view bytes, mode_t mode,
                                   const struct stat* old) {
  auto draft = std::make_unique<Draft>(target, old != nullptr);
  if (!draft->open()) {
    if (old != nullptr && (errno == EACCES || errno == EPERM || errno == EROFS)) return nullptr;
    draft->fail();
  }
  const int file = draft->file_.get();
  if (!write_all(file, bytes)) draft->fail();
  if (old != nullptr && (::fchown(file, old->st_uid, old->st_gid) != 0 || !copy_attributes(target, file)))
    return nullptr;
  if (::fchmod(file, mode) != 0 && old != nullptr) return nullptr;  // Some file systems have no modes.
  if (::fsync(file) != 0) draft->fail();
  return draft;
}

Draft::Draft(fs::path target, bool replaces)
    : target_(std::move(target)), temporary_(temporary_for(target_)), replaces_(replaces) {}

Draft::~Draft() {
  if (named_) ::unlink(temporary_.c_str());
}

bool Draft::open() {
  static const bool can_link = ::access("/proc/self/fd", X_OK) == 0;
  remove_abandoned(target_);
  if (can_link) file_ = Fd(::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  if (!file_) {
    file_ = Fd(::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600));
    if (!file_) return false;
    named_ = true;
  }
  ::flock(file_.get(), LOCK_EX | LOCK_NB);
  return true;
}

bool Draft::publish() {
  if (!named_) {
    const std::string handle = fmt::format("/proc/self/fd/{}", file_.get());
    const fs::path& name = replaces_ ? temporary_ : target_;  // A link never replaces anything.
    if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    named_ = replaces_;
  }
  if (named_ && ::rename(temporary_.c_str(), target_.c_str()) != 0) {
    if (errno == EBUSY) return false;
    fail();
  }
  named_ = false;
  file_.close();
  return true;
}

void Draft::fail() const { throw_errno("Cannot write " + target_.string()); }

}  // namespace tenon::tools
