#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tenon {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    other.close();
    return *this;
  }
  ~Fd() { close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void close();

 private:
  int fd_ = -1;
};

// Both ends close on exec.
struct Pipe {
  Pipe();
  Fd read, write;
};

// Returns false, with errno set, if not all could be written.
[[nodiscard]] bool write_all(int fd, std::string_view bytes);

// Reads to the end. Throws Error, naming `what`, on a failure or past `limit` bytes.
std::string read_all(int fd, std::string_view what, std::size_t limit);

// Nothing if there is no such file. Throws Error if it is no regular file, unreadable, or longer than `limit`.
std::optional<std::string> read_file(const fs::path& path, std::size_t limit);

}  // namespace tenon
