#include "daemon/server/instance.hpp"

#include <thread>

#include <fcntl.h>
#include <sys/file.h>

#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/error.hpp"

namespace tenon::server {

Fd become_the_daemon(const Home& home) {
  using namespace std::chrono_literals;
  make_private_folder(home.run());
  const fs::path path = home.run() / "lock";
  Fd lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) throw_errno("cannot open " + path.string());

  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_errno("cannot lock " + path.string());
    if (rpc::connect_local(home.socket())) return {};
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error("another tenond holds " + path.string() + " but does not answer; end that process and try again");
    }
    std::this_thread::sleep_for(2ms);
  }
  return lock;
}

}  // namespace tenon::server
