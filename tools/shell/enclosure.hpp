// The runner's side of the sandbox. Bubblewrap leaves the runner, and no command, the right to mount.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include "protocol/types/fd.hpp"
#include "tools/workspace/stamp.hpp"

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
  anew = 'a',  // The rules have changed, so what is not ordered again is lifted. It comes first.
  hide = 'h',
  hide_socket = 'k',
  protect = 'p',
  git_index = 'g',  // Then, each after a NUL, its work tree and the hidden files that git must take for unchanged.
  git_info = 'f',   // Then, each after a NUL, the name and the text of each file that git is to find in that folder.
  pin = 'i',        // A folder that cannot be renamed.
};

inline std::string order(Order kind, const fs::path& path = {}) { return static_cast<char>(kind) + path.native(); }

// Where the sandbox has the folder for the caches' changes.
inline constexpr const char* layers_folder = "/run/layers";

// All throw Error.
class Enclosure {
 public:
  explicit Enclosure(std::span<const std::string> orders);

  // What is hidden or protected stays so while the rules do, for commands that are running too.
  void prepare(std::span<const std::string> orders);

  // In a command's supervisor. Returns the guard's descriptor, if the command may write.
  Fd enter() const;

 private:
  void overlay(const char* path, bool may_be_empty);
  bool hide(const char* path, bool only_a_socket) const;  // True if it mounted.
  void cover_index(const std::string& order);
  void cover_info(const std::string& order);
  void lift_all_but(std::span<const std::string> orders);

  std::vector<std::string> writable_;
  std::vector<std::string> overlays_;
  std::set<std::string> mounted_;         // The orders to hide or protect that took a mount.
  std::map<std::string, Stamp> covered_;  // Indexes and info folders, as they were left, by order.
  int layers_ = 0;
  dev_t masks_ = 0;
  Fd socket_rules_;
  bool read_only_ = false;
};

}  // namespace tenon::tools
