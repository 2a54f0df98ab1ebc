#pragma once

#include <functional>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

class Runner;

// What a command in the sandbox may touch. Paths are absolute, with links resolved.
struct Confinement {
  std::vector<fs::path> folders;  // The project, then those that the user added.
  bool read_only = false;         // Whether they are.

  // Of a file or folder in those, which need not exist. Any thread may call them, long after the call has ended.
  std::function<bool(const fs::path&)> hides;
  std::function<bool(const fs::path&)> protects;  // It stays read-only.
  std::string rules;                              // Differs whenever those two would answer differently.

  std::vector<fs::path> hidden;  // Elsewhere: tenon's own folders, and what deny rules name.

  // From the settings.
  std::vector<fs::path> writable;
  std::vector<std::string> variables;  // Passed on, though they look secret.
  bool network = false;
};

// Empty if commands can be confined; else why not, and the remedy. It may block the first time.
std::string why_no_sandbox(Runner& runner);

}  // namespace tenon::tools
