#include "tools/shell/guard.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "protocol/types/error.hpp"

namespace tenon::tools::guard {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t architecture = 0;  // No command starts, so there is no sandbox.
#endif

constexpr int none = -1;

// Which arguments of a system call hold a name.
struct Naming {
  std::uint32_t call;
  int folder;  // None for the working folder.
  int path;
  int flags = none;  // It names a file only with O_CREAT among them.
  bool follows = false;
};

constexpr auto namings = std::to_array<Naming>({
    {SYS_openat, 0, 1, 2, true},
    {SYS_mkdirat, 0, 1},
    {SYS_mknodat, 0, 1},
    {SYS_symlinkat, 1, 2},
    {SYS_linkat, 2, 3},
    {SYS_renameat2, 0, 1},
    {SYS_renameat2, 2, 3},
#ifdef SYS_renameat
    {SYS_renameat, 0, 1},
    {SYS_renameat, 2, 3},
#endif
#ifdef SYS_open
    {SYS_open, none, 0, 1, true},
    {SYS_creat, none, 0, none, true},
    {SYS_mkdir, none, 0},
    {SYS_mknod, none, 0},
    {SYS_symlink, none, 1},
    {SYS_link, none, 1},
    {SYS_rename, none, 0},
    {SYS_rename, none, 1},
#endif
});

// These would name a file unseen, or give a folder a second path. Programs do without them, as on older kernels.
constexpr auto withheld = std::to_array<std::uint32_t>({SYS_openat2, SYS_io_uring_setup, SYS_mount, SYS_move_mount,
                                                        SYS_open_tree, SYS_fsopen, SYS_pivot_root, SYS_chroot});

std::vector<sock_filter> filter() {
  std::vector<sock_filter> code;
  const auto load = [&](std::size_t at) { code.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, std::uint32_t(at)}); };
  const auto give = [&](std::uint32_t verdict) { code.push_back({BPF_RET | BPF_K, 0, 0, verdict}); };
  const auto when = [&](int test, std::uint32_t value, std::uint8_t next = 1) {
    code.push_back({std::uint16_t(BPF_JMP | test | BPF_K), 0, next, value});
  };
  constexpr std::uint32_t absent = SECCOMP_RET_ERRNO | ENOSYS;
  constexpr std::uint32_t first_x32_call = 0x4000'0000;

  load(offsetof(seccomp_data, arch));
  code.push_back({BPF_JMP | BPF_JEQ | BPF_K, 1, 0, architecture});
  give(absent);
  load(offsetof(seccomp_data, nr));
  when(BPF_JGE, first_x32_call);
  give(absent);
  for (const std::uint32_t call : withheld) {
    when(BPF_JEQ, call);
    give(absent);
  }
  for (const Naming& naming : namings) {
    when(BPF_JEQ, naming.call, naming.flags == none ? 1 : 4);
    if (naming.flags != none) {
      load(offsetof(seccomp_data, args) + naming.flags * sizeof(std::uint64_t));
      when(BPF_JSET, O_CREAT);
    }
    give(SECCOMP_RET_USER_NOTIF);
    if (naming.flags != none) give(SECCOMP_RET_ALLOW);
  }
  give(SECCOMP_RET_ALLOW);
  return code;
}

// Resolves `rest` as the process would. Returns an errno.
int resolve(pid_t pid, std::string rest, bool follow_last, std::string& path) {
  constexpr std::string_view self = "/proc/self";
  constexpr int max_links = 40;
  std::array<char, PATH_MAX> target;
  for (int links = 0; !rest.empty();) {
    const std::string part = rest.substr(0, rest.find('/'));
    rest.erase(0, rest.find_first_not_of('/', part.size()));
    if (part == ".." && !path.empty()) path.resize(path.rfind('/'));
    if (part.empty() || part == "." || part == "..") continue;
    path += '/' + part;
    if (path == "/proc/thread-self") path = self;
    if (path == self || (rest.empty() && !follow_last)) continue;

    const std::string outside = path.starts_with(self) ? fmt::format("/proc/{}{}", pid, path.substr(self.size()))
                                                       : fmt::format("/proc/{}/root{}", pid, path);
    const ssize_t size = ::readlink(outside.c_str(), target.data(), target.size());
    if (size < 0 && (errno == EINVAL || (errno == ENOENT && rest.empty()))) continue;
    if (size < 0) return errno;
    if (++links > max_links) return ELOOP;
    path.resize(target[0] == '/' ? 0 : path.rfind('/'));
    rest.insert(0, std::string(target.data(), size) + '/');
  }
  return 0;
}

// Returns an errno.
int judge(const seccomp_notif& request, const Naming& naming, const std::function<bool(const fs::path&)>& may_make) {
  const auto pid = static_cast<pid_t>(request.pid);
  std::array<char, PATH_MAX + 1> name{};
  const iovec here{name.data(), PATH_MAX};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process.
  const iovec there{reinterpret_cast<void*>(request.data.args[naming.path]), PATH_MAX};
  if (::process_vm_readv(pid, &here, 1, &there, 1, 0) < 0) return errno;
  if (name[0] == '\0') return ENOENT;

  std::string start;
  if (name[0] != '/') {
    const int folder = naming.folder == none ? AT_FDCWD : static_cast<int>(request.data.args[naming.folder]);
    start = folder == AT_FDCWD ? "/proc/self/cwd/" : fmt::format("/proc/self/fd/{}/", folder);
  }
  std::string path;
  if (const int error = resolve(pid, start + name.data(), naming.follows, path)) return error;
  return may_make(path) ? 0 : EROFS;
}

}  // namespace

Fd install() {
  std::vector<sock_filter> code = filter();
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  // The second flag keeps signals from interrupting a call that is being judged. It needs Linux 5.19.
  constexpr auto flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  for (const auto each : {flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, flags}) {
    Fd requests(static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, each, &program)));
    if (!requests) continue;
    ::ioctl(requests.get(), SECCOMP_IOW(4, __u64), 1);  // From Linux 6.6, the two sides take turns on one core.
    return requests;
  }
  throw_errno("cannot install a seccomp filter");
}

void answer(const Fd& requests, const std::function<bool(const fs::path&)>& may_make) {
  seccomp_notif request{};
  if (::ioctl(requests.get(), SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) return;
  int error = 0;
  for (const Naming& naming : namings) {
    if (error == 0 && naming.call == std::uint32_t(request.data.nr)) error = judge(request, naming, may_make);
  }
  seccomp_notif_resp response{.id = request.id, .error = -error};
  if (error == 0) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  ::ioctl(requests.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

}  // namespace tenon::tools::guard
