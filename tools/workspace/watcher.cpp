#include "tools/workspace/watcher.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace tenon::tools {
namespace {

std::size_t most_watches() {
  const Fd file(::open("/proc/sys/fs/inotify/max_user_watches", O_RDONLY | O_CLOEXEC));
  std::array<char, 32> text{};
  return ::read(file.get(), text.data(), text.size() - 1) > 0 ? std::strtoul(text.data(), nullptr, 10) / 2 : 4096;
}

}  // namespace

bool Watcher::may_miss_changes_in(const std::string& folder) {
  constexpr std::uint32_t virtualbox = 0x786F4256, lustre = 0x0BD00BD0, gpfs = 0x47504653;
  constexpr auto kinds = std::to_array<std::uint32_t>(
      {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, SMB2_SUPER_MAGIC, CIFS_SUPER_MAGIC, FUSE_SUPER_MAGIC, V9FS_MAGIC,
       CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC, AFS_FS_MAGIC, OCFS2_SUPER_MAGIC, virtualbox, lustre, gpfs});
  struct statfs system{};
  return ::statfs(folder.c_str(), &system) != 0 || std::ranges::count(kinds, std::uint32_t(system.f_type)) != 0;
}

Watcher::Id Watcher::watch(const std::string& folder) {
  static const std::size_t most = most_watches();
  if (may_miss_changes_in(folder)) return none;
  if (!queue_) queue_ = Fd(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  // A write through a mapping shows only as the closing of its file.
  constexpr std::uint32_t changes = IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE;
  const Id id = ::inotify_add_watch(queue_.get(), folder.c_str(), changes | IN_ONLYDIR | IN_EXCL_UNLINK);
  if (id == none || !ids_.insert(id).second || ids_.size() <= most) return id;
  forget(id);
  return none;
}

void Watcher::forget(Id id) {
  if (ids_.erase(id) != 0) ::inotify_rm_watch(queue_.get(), id);
}

bool Watcher::drain(const std::function<void(Id, std::string_view)>& visit) {
  constexpr int most_reads = 256;  // A busy writer must not keep us here.
  bool whole = true;
  alignas(inotify_event) std::array<char, 16'384> buffer;
  for (int reads = 0; queue_; ++reads) {
    if (reads == most_reads) return false;
    const ssize_t size = ::read(queue_.get(), buffer.data(), buffer.size());
    if (size <= 0) break;
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      if ((event->mask & IN_Q_OVERFLOW) != 0) {
        whole = false;
      } else if (event->len > 0) {
        visit(event->wd, event->name);
      } else if ((event->mask & IN_IGNORED) != 0 && ids_.erase(event->wd) != 0) {
        visit(event->wd, "");
      }
    }
  }
  return whole;
}

}  // namespace tenon::tools
