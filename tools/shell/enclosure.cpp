#include "tools/shell/enclosure.hpp"

#include <array>
#include <cerrno>
#include <cstdint>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tools/shell/guard.hpp"
#include "tools/shell/platform.hpp"

namespace tenon::tools {
namespace {

constexpr const char* file_mask = "/run/hidden-file";
constexpr const char* folder_mask = "/run/hidden-folder";

void require(long result, std::string_view what, std::string_view path = "") {
  if (result < 0) throw_errno(fmt::format("the sandbox cannot {}{}{}", what, path.empty() ? "" : " ", path));
}

// Whether a call failed because its file has gone, or is out of any command's reach.
bool is_unreachable() { return errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP; }

int make_read_only(int folder, const char* path, unsigned flags) {
  mount_attr attributes{.attr_set = MOUNT_ATTR_RDONLY};
  return ::mount_setattr(folder, path, flags, &attributes, sizeof attributes);
}

// A mount point can be neither renamed nor removed. A link is not followed. True if it mounted.
bool mount_on_itself(const char* path, bool read_only) {
  const Fd file(::open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!file && is_unreachable()) return false;
  struct statvfs mount{};
  struct statx status{};
  require(::fstatvfs(file.get(), &mount) | ::statx(file.get(), "", AT_EMPTY_PATH, 0, &status), "protect", path);
  if ((mount.f_flag & ST_RDONLY) != 0 || (!read_only && (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0))
    return false;

  const Fd copy(::open_tree(file.get(), "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH));
  if (!copy || (read_only && make_read_only(copy.get(), "", AT_RECURSIVE | AT_EMPTY_PATH) != 0) ||
      ::move_mount(copy.get(), "", file.get(), "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) != 0) {
    if (!is_unreachable()) require(-1, "protect", path);
    return false;
  }
  return true;
}

// Commands get none, but root's keep what it needs to own files and to be another user.
void withhold_capabilities() {
  constexpr std::uint64_t kept = 1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER | 1U << CAP_FSETID |
                                 1U << CAP_KILL | 1U << CAP_SETGID | 1U << CAP_SETUID | 1U << CAP_NET_BIND_SERVICE;
  for (unsigned long each = 0; ::prctl(PR_CAPBSET_READ, each) >= 0; ++each) {
    if ((kept >> each & 1U) == 0) require(::prctl(PR_CAPBSET_DROP, each), "drop capabilities");
  }
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  require(::syscall(SYS_capget, &header, sets.data()), "read capabilities");
  for (auto& each : sets) each.inheritable = 0;  // The ambient ones go with them.
  require(::syscall(SYS_capset, &header, sets.data()), "drop capabilities");
}

// Where the kernel's Landlock can, it also bars the sockets that no mask covers: new, renamed and abstract ones.
Fd socket_rules(std::vector<std::string> open_folders, bool network) {
  constexpr std::uint64_t connect = 1U << 16, move = 1U << 13;  // Newer than the system's headers may be.
  const long version = ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  const bool by_path = version >= 9, abstract = version >= 6 && network;
  if (!by_path && !abstract) return {};
  const std::array<std::uint64_t, 3> handled{by_path ? connect | move : 0, 0, abstract ? 1U : 0U};
  Fd rules(static_cast<int>(::syscall(SYS_landlock_create_ruleset, handled.data(), sizeof handled, 0)));
  require(rules.get(), "bar sockets");
  const auto allow = [&](const std::string& path, std::uint64_t access) {
    const Fd folder(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder || !by_path) return;
    const landlock_path_beneath_attr rule{access, folder.get()};
    require(::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0), "bar sockets");
  };
  allow("/", move);
  open_folders.insert(open_folders.end(), {"/tmp", "/var/tmp", "/dev/shm"});
  for (const std::string& folder : open_folders) allow(folder, connect);
  return rules;
}

}  // namespace

Enclosure::Enclosure(std::span<const std::string> orders) {
  // Bubblewrap's pipe for errors, and this program.
  ::dup2(STDOUT_FILENO, STDERR_FILENO);
  ::close(3);

  require(::prctl(PR_SET_DUMPABLE, 0), "keep commands out of the runner");
  ::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);  // Leaves the user's keys behind.
  require(::unshare(CLONE_NEWNS), "make a mount namespace");
  require(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make its mounts private");
  ::umask(022);

  // A comment in most formats, so that a build which reads such a file goes on.
  struct stat status{};
  if (!write_all(Fd(::open(file_mask, O_WRONLY | O_CREAT, 0444)).get(), "# The sandbox hides this file.\n") ||
      ::mkdir(folder_mask, 0555) != 0 || ::stat(folder_mask, &status) != 0) {
    require(-1, "make its masks");
  }
  masks_ = status.st_dev;
  require(make_read_only(AT_FDCWD, "/run", 0), "protect", "/run");

  bool network = false;
  for (const std::string& each : orders) {
    const auto kind = static_cast<Order>(each.at(0));
    network |= kind == Order::network;
    if (kind == Order::writable) writable_.push_back(each.substr(1));
    if (kind == Order::cache || kind == Order::store) overlay(&each[1], kind == Order::cache);
  }
  hide(layers_folder, false);
  socket_rules_ = socket_rules(writable_, network);
  withhold_capabilities();
}

void Enclosure::prepare(std::span<const std::string> orders) {
  read_only_ = false;
  for (const std::string& each : orders) {
    const auto kind = static_cast<Order>(each.at(0));
    read_only_ |= kind == Order::read_only;
    if (kind == Order::anew) lift_all_but(orders);
    if (kind == Order::git_index) cover_index(each);
    if (kind == Order::git_info) cover_info(each);
    if (kind == Order::pin) mount_on_itself(&each[1], false);
    if (kind == Order::hide_socket) hide(&each[1], true);
    if ((kind == Order::hide && hide(&each[1], false)) || (kind == Order::protect && mount_on_itself(&each[1], true)))
      mounted_.insert(each);
  }
  // An overlay remembers which files were missing, and would not see what has been downloaded since.
  for (const std::string& path : overlays_) {
    if (!read_only_) ::mount(nullptr, path.c_str(), nullptr, MS_REMOUNT | MS_NOSUID | MS_NODEV, nullptr);
  }
}

Fd Enclosure::enter() const {
  if (read_only_) {
    require(::unshare(CLONE_NEWNS), "make a mount namespace");
    for (const std::string& path : writable_) {
      if (make_read_only(AT_FDCWD, path.c_str(), AT_RECURSIVE) != 0 && !is_unreachable()) require(-1, "protect", path);
    }
  }
  if (socket_rules_) require(::syscall(SYS_landlock_restrict_self, socket_rules_.get(), 0), "bar sockets");
  return read_only_ ? Fd() : guard::install();
}

void Enclosure::overlay(const char* path, bool may_be_empty) {
  const std::string upper = fmt::format("{}/{}", layers_folder, ++layers_), work = upper + "-work";
  require(::mkdir(upper.c_str(), 0700) | ::mkdir(work.c_str(), 0700), "make a private copy of", path);
  const Fd lower(::open(path, O_PATH | O_CLOEXEC));
  const std::string options =
      fmt::format("lowerdir=/proc/self/fd/{},upperdir={},workdir={},userxattr,volatile", lower.get(), upper, work);
  if (::mount("overlay", path, "overlay", MS_NOSUID | MS_NODEV, options.c_str()) == 0) {
    overlays_.emplace_back(path);
  } else if (may_be_empty) {
    ::mount(upper.c_str(), path, nullptr, MS_BIND, nullptr);
  }
}

// Or git would show a hidden file as changed, and its committed text in every diff. The mount goes when git replaces
// the real index.
void Enclosure::cover_index(const std::string& order) {
  const char* index = &order[1];
  const Stamp before = Stamp::at(index);
  if (!before.exists() || covered_[order].same_as(before)) return;
  std::string copy = "/tmp/.tenon-index-XXXXXX";
  if (!Fd(::mkstemp(copy.data()))) return;
  std::vector<std::string> arguments{"/bin/sh", "-c", R"(
    g() { timeout 10 git --literal-pathspecs -c safe.directory='*' -c core.splitIndex=false \
            -c core.fsmonitor= -c core.hooksPath=/dev/null "$@"; }
    cp -p "$0" "$GIT_INDEX_FILE" && cd "$1" && shift &&
      g ls-files -z -- "$@" | g update-index -z --assume-unchanged --stdin)"};
  for (std::size_t at = 1; at < order.size(); at += arguments.back().size() + 1) arguments.emplace_back(&order[at]);
  const std::array<std::string, 2> variables{"PATH=/usr/local/bin:/usr/bin:/bin", "GIT_INDEX_FILE=" + copy};
  int status = -1;
  ::waitpid(platform::spawn(arguments, variables, {-1, -1, -1}), &status, 0);
  const bool is_current = Stamp::at(index).same_as(before);
  const Fd made(::open_tree(AT_FDCWD, copy.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW));
  if (status == 0 && is_current && make_read_only(made.get(), "", AT_EMPTY_PATH) == 0 &&
      ::move_mount(made.get(), "", AT_FDCWD, index, MOVE_MOUNT_F_EMPTY_PATH) == 0) {
    mounted_.insert(order);
  }
  ::unlink(copy.c_str());
  if (is_current) covered_[order] = Stamp::at(index);
}

void Enclosure::cover_info(const std::string& order) {
  const fs::path info = &order[1];
  if (const Stamp now = Stamp::at(info.c_str()); !now.exists() || covered_[order].same_as(now)) return;
  require(::mount("info", info.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=755"), "cover", info.native());
  for (std::size_t at = order.find('\0'); at != std::string::npos;) {
    const std::size_t text = order.find('\0', at + 1) + 1;
    const Fd file(::open((info / &order[at + 1]).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
    require(write_all(file.get(), &order[text]) ? 0 : -1, "cover", info.native());
    at = order.find('\0', text);
  }
  require(make_read_only(AT_FDCWD, info.c_str(), 0), "cover", info.native());
  covered_[order] = Stamp::at(info.c_str());
}

void Enclosure::lift_all_but(std::span<const std::string> orders) {
  const std::set<std::string_view> wanted(orders.begin(), orders.end());
  std::erase_if(mounted_, [&](const std::string& each) {
    if (wanted.contains(each)) return false;
    ::umount2(&each[1], MNT_DETACH | UMOUNT_NOFOLLOW);
    return true;
  });
}

bool Enclosure::hide(const char* path, bool only_a_socket) const {
  struct stat status{};
  const bool exists = ::stat(path, &status) == 0;
  if (exists && (status.st_dev == masks_ || (only_a_socket && !S_ISSOCK(status.st_mode)))) return false;
  if (!exists || ::mount(S_ISDIR(status.st_mode) ? folder_mask : file_mask, path, nullptr, MS_BIND, nullptr) != 0) {
    if (!is_unreachable()) require(-1, "hide", path);
    return false;
  }
  return true;
}

}  // namespace tenon::tools
