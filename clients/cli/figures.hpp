// Counts, sizes and times as people read them.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

namespace tenon::cli {

std::string size_text(std::int64_t bytes);
std::string window_text(std::int64_t tokens);
std::string duration_text(std::int64_t seconds);

// Of a time as ACP gives it, such as 2030-01-31T12:00:00Z.
std::time_t time_of(const std::string& utc);

}  // namespace tenon::cli
