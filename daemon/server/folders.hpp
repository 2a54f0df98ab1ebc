#pragma once

#include "daemon/config/config.hpp"

namespace tenon::server {

// One folder has one name, however a client spells it. Throws BadInput unless it is absolute.
fs::path real_folder(const std::string& cwd);

// The same, for one that a session is to work in.
fs::path existing_folder(const std::string& cwd);

// A broken config must not keep anyone from reading a session. The next turn reports it.
config::Config config_or_defaults(const Home& home, const fs::path& cwd, const Environment& environment = {},
                                  const std::string& profile = "");

}  // namespace tenon::server
