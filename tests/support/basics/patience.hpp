#pragma once

#include <chrono>
#include <string_view>

namespace tenon::test {

inline constexpr bool is_sanitized = !std::string_view(TENON_SANITIZE).empty();

// How long a test waits for anything. Only a failing test waits it out.
inline constexpr std::chrono::seconds patience{is_sanitized ? 300 : 60};

}  // namespace tenon::test
