#pragma once

#include "protocol/types/home.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::server {

// Checks what a session in this folder and environment would need. Blocks, and never throws.
std::vector<method::Check> examine(const Home& home, const fs::path& cwd, const Environment& environment);

}  // namespace tenon::server
