// tenon on another machine, by way of ssh.
#pragma once

#include <span>
#include <vector>

#include <sys/types.h>

#include "protocol/types/fd.hpp"

namespace tenon::cli {

// As in user@box:folder. Throws BadInput.
struct Host {
  explicit Host(std::string_view given);

  std::string name;
  std::string folder;  // From the home folder there, unless it is absolute.
};

// A connection to the daemon there. Neither this machine's variables nor its files go through it.
class Tunnel {
 public:
  // Does not block. After failures it waits, longer each time, and never asks for a password.
  explicit Tunnel(const Host& host, int failures = 0);
  Tunnel(const Tunnel&) = delete;
  Tunnel& operator=(const Tunnel&) = delete;
  ~Tunnel();

  // Blocks until the other end has named its folder. Throws Error, with ssh's reason.
  void await_greeting();

  Fd socket;
  std::string greeting;  // A frame.
  std::string folder;

 private:
  std::string host_;
  pid_t ssh_ = 0;
  Fd errors_;
};

// Becomes ssh, which runs `tenon WORDS` there. Throws Error.
[[noreturn]] void run_there(const Host& host, std::span<const std::string> words);

// What ssh starts there is `tenon --relayed ...`. This enters the folder, and returns the words that were meant.
inline constexpr std::string_view relayed_flag = "--relayed";
std::vector<std::string> take_relayed(std::span<const std::string> packed);

}  // namespace tenon::cli
