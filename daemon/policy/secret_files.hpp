#pragma once

#include "protocol/types/fd.hpp"

namespace tenon::policy {

// By its name alone: .env, a private key and the like.
bool is_secret(const fs::path& file);

}  // namespace tenon::policy
