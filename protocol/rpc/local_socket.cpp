#include "protocol/rpc/local_socket.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <memory>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "protocol/types/error.hpp"

namespace tenon::rpc {
namespace {

// Calls bind or connect on a new socket. Empty, with errno set, if that fails.
Fd open_socket(const fs::path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path;
  Fd folder;
  if (name.size() >= sizeof address.sun_path) {
    folder = Fd(::open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
    if (!folder) return {};
    name = fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().native());
  }
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket || attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return socket;
}

void copy_until_end(int from, int to) {
  std::array<char, 65'536> buffer;
  while (const ssize_t count = ::read(from, buffer.data(), buffer.size())) {
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) {  // The parent may have made it non-blocking.
      pollfd readable{from, POLLIN};
      ::poll(&readable, 1, -1);
    } else if (count < 0 || !write_all(to, std::string_view(buffer.data(), count))) {
      return;
    }
  }
}

}  // namespace

SocketPair::SocketPair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot make a socket");
  ours = Fd(ends[0]);
  theirs = Fd(ends[1]);
}

Fd connect_local(const fs::path& path) {
  Fd socket = open_socket(path, ::connect);
  if (!socket && errno != ENOENT && errno != ECONNREFUSED) throw_errno("cannot connect to " + path.string());
  if (socket && !peer_is_us(socket.get())) throw Error(path.string() + " belongs to another user's daemon");
  return socket;
}

Fd listen_local(const fs::path& path) {
  ::unlink(path.c_str());
  Fd socket = open_socket(path, ::bind);
  if (!socket || ::listen(socket.get(), SOMAXCONN) != 0) throw_errno("cannot listen on " + path.string());
  return socket;
}

bool peer_is_us(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

bool relay_stdio(const Fd& socket, const std::string& hello) {
  if (!write_all(socket.get(), hello)) throw_errno("cannot write to the daemon");
  const auto input_ended = std::make_shared<std::atomic<bool>>(false);
  // Detached, as a read of standard input cannot be interrupted.
  std::thread([to = Fd(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0)), input_ended] {
    copy_until_end(STDIN_FILENO, to.get());
    *input_ended = true;
    ::shutdown(to.get(), SHUT_WR);
  }).detach();
  copy_until_end(socket.get(), STDOUT_FILENO);
  return *input_ended;
}

}  // namespace tenon::rpc
