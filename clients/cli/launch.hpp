#pragma once

#include "protocol/types/home.hpp"

namespace tenon::cli {

// Connects to the daemon, starting the tenond beside this program if nobody answers. Throws Error.
Fd connect_or_start(const Home& home);

// The tenond beside this program.
fs::path daemon_program();

}  // namespace tenon::cli
