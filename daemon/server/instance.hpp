#pragma once

#include <vector>

#include "protocol/types/home.hpp"

namespace tenon::server {

// Takes the lock that makes this process the only daemon of its home, to be held for life.
// Empty if another daemon answers. One that is starting or stopping is waited for, and if `patiently`, any.
Fd become_the_daemon(const Home& home, bool patiently = false);

// Runs another program in this process, with no descriptors but the standard ones and `kept`. Throws Error.
[[noreturn]] void replace_process(const std::vector<std::string>& arguments, const std::vector<std::string>& variables,
                                  const std::vector<int>& kept);

}  // namespace tenon::server
