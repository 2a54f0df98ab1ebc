#pragma once

#include <chrono>

namespace tenon::test {

// How long a test waits for anything. Only a failing test waits it out.
inline constexpr std::chrono::seconds patience{60};

}  // namespace tenon::test
