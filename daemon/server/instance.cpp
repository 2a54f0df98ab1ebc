#include "daemon/server/instance.hpp"

#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/exec.hpp"

namespace tenon::server {

Fd become_the_daemon(const Home& home, bool patiently) {
  using namespace std::chrono_literals;
  make_private_folder(home.run());
  const fs::path path = home.run() / "lock";
  Fd lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) throw_errno("cannot open " + path.string());

  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (::flock(lock.get(), patiently ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_errno("cannot lock " + path.string());
    if (rpc::connect_local(home.socket())) return {};
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error("another tenond holds " + path.string() + " but does not answer; end that process and try again");
    }
    std::this_thread::sleep_for(2ms);
  }
  return lock;
}

void replace_process(const std::vector<std::string>& arguments, const std::vector<std::string>& variables,
                     const std::vector<int>& kept) {
  ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  for (const int descriptor : kept) ::fcntl(descriptor, F_SETFD, 0);
  ::execve(arguments[0].c_str(), c_strings(arguments).data(), c_strings(variables).data());
  throw_errno("cannot start it");
}

}  // namespace tenon::server
