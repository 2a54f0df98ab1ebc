#include "protocol/types/fd.hpp"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"

namespace tenon {
namespace {

[[noreturn]] void throw_too_large(std::string_view what, std::size_t limit) {
  const bool is_round = limit > 0 && limit % (1 << 20) == 0;
  throw Error(fmt::format("{} is larger than the limit of {} {}", what, is_round ? limit >> 20 : limit,
                          is_round ? "MiB" : "bytes"));
}

}  // namespace

void Fd::close() {
  if (fd_ >= 0) ::close(release());
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  read = Fd(ends[0]);
  write = Fd(ends[1]);
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {  // Whoever shares standard output may have made it non-blocking.
      pollfd writable{fd, POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::string read_all(int fd, std::string_view what, std::size_t limit) {
  std::string bytes;
  std::array<char, 65'536> buffer;
  while (const ssize_t count = ::read(fd, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw_errno(fmt::format("cannot read {}", what));
    if (count < 0) continue;
    if (bytes.size() + count > limit) throw_too_large(what, limit);
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::optional<std::string> read_file(const fs::path& path, std::size_t limit) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));  // A pipe must not block.
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw_errno("cannot read " + path.string());
  if (!S_ISREG(status.st_mode)) throw Error(path.string() + " is not a regular file");
  if (std::cmp_greater(status.st_size, limit)) throw_too_large(path.native(), limit);
  return read_all(file.get(), path.native(), limit);
}

}  // namespace tenon
