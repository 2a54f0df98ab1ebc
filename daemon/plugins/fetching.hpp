// From what the user names to a plugin's files.
#pragma once

#include <stop_token>

#include "daemon/session/client.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::plugins {

struct Fetched {
  std::string name;    // That its place suggests.
  std::string source;  // Absolute, and without a password.
};

// `source` is a folder or a git URL, perhaps with #NAME of one of the plugins there. Puts that plugin's files into the
// new folder `target`; the folder above that is for its own use. Blocks. Throws Error or Cancelled.
Fetched fetch(const std::string& source, const fs::path& cwd, const session::Origin& origin, const fs::path& target,
              const std::stop_token& stop);

// With its links resolved. Throws Error if it is missing, or is not in the folder.
fs::path path_within(const fs::path& folder, const fs::path& name);

}  // namespace tenon::plugins
