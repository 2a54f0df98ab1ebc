#pragma once

#include "daemon/models/models.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/parts.hpp"

namespace tenon::server {

// For text that a client has stored outside a turn.
inline session::Secrets known_keys(const Parts& parts, const session::Origin& origin, const fs::path& cwd) {
  session::Secrets secrets;
  secrets.add(parts.models.keys().known(config_or_defaults(parts.home, cwd), origin.environment));
  return secrets;
}

}  // namespace tenon::server
