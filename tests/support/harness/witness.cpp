#include "tests/support/harness/witness.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tests/support/harness/process.hpp"

namespace tenon::test {

Witness::Witness() {
  const fs::path path = folder_ / "pipe";
  if (::mkfifo(path.c_str(), 0600) != 0) throw_errno("cannot make a named pipe");
  pipe_ = Fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

std::string Witness::watch(std::string_view command) const {
  return fmt::format("exec 9>'{}'; {}", (folder_ / "pipe").string(), command);
}

void Witness::wait_until_ready() const {
  wait_readable({pipe_.get()}, "the command to be ready");
  char byte = 0;
  if (::read(pipe_.get(), &byte, 1) != 1) throw Error("the command ended before it was ready");
}

void Witness::wait_until_gone() const {
  char byte = 0;
  do {
    wait_readable({pipe_.get()}, "the command and all it started to end");
  } while (::read(pipe_.get(), &byte, 1) != 0);
}

bool Witness::sees_any() const {
  pollfd state{pipe_.get(), 0};
  return ::poll(&state, 1, 0) == 0;
}

}  // namespace tenon::test
