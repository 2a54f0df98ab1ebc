// The runner's side of the sandbox. Bubblewrap leaves the runner, and no command, the right to mount.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

// An order is one of these characters, then a path.
enum class Order : char {
  // At the start.
  writable = 'w',
  cache = 'c',    // Changes to it are private. Where they cannot be, it starts empty.
  store = 's',    // Changes to it are private. Where they cannot be, it is read-only.
  network = 'n',  // The user's is shared.
  // Before each command.
  read_only = 'r',
  hide = 'h',
  hide_socket = 'k',
  protect = 'p',
  pin = 'i',  // A folder that cannot be renamed.
};

inline std::string order(Order kind, const fs::path& path = {}) { return static_cast<char>(kind) + path.native(); }

// Where the sandbox has the folder for the caches' changes.
inline constexpr const char* layers_folder = "/run/layers";

// All throw Error.
class Enclosure {
 public:
  explicit Enclosure(std::span<const std::string> orders);

  // What is hidden or protected stays so, for commands that are running too.
  void prepare(std::span<const std::string> orders);

  // In a command's supervisor. Returns the guard's descriptor, if the command may write.
  Fd enter() const;

 private:
  void overlay(const char* path, bool may_be_empty);
  void hide(const char* path, bool only_a_socket) const;

  std::vector<std::string> writable_;
  std::vector<std::string> overlays_;
  int layers_ = 0;
  dev_t masks_ = 0;
  Fd socket_rules_;
  bool read_only_ = false;
};

}  // namespace tenon::tools
