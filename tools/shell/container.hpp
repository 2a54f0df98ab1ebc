// Starts a runner in a Docker or Podman container. It brings its own libraries, so the image needs only /bin/sh.
#pragma once

#include <stop_token>
#include <vector>

#include <sys/types.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::tools {

struct Container {
  std::string image;
  std::string engine;  // Empty for the first that is installed.
  std::vector<std::string> arguments;
  Environment variables;  // Beside the image's own. None of the session's go in.
  fs::path project;       // Mounted at the same path.
  fs::path sockets;       // A private folder.

  bool operator==(const Container&) const = default;
};

// The container ends with its runner, and that with the socket.
struct Contained {
  Fd socket;
  Fd errors;  // The engine's. Held, so that a late warning does not end it.
};

// Blocks, also while the image is pulled. `engine_pid` is the caller's to wait for, even if this throws Error or
// Cancelled.
Contained start_contained(const Container& container, const fs::path& engine, const Environment& environment,
                          const fs::path& program, pid_t& engine_pid, const std::stop_token& stop);

}  // namespace tenon::tools
