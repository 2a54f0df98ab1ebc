#include "clients/cli/figures.hpp"

#include <fmt/format.h>

namespace tenon::cli {

std::string size_text(std::int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 1e6) return fmt::format("{:.0f} kB", size / 1e3);
  return size < 1e9 ? fmt::format("{:.0f} MB", size / 1e6) : fmt::format("{:.1f} GB", size / 1e9);
}

// Windows are round in thousands or in 1,024s.
std::string window_text(std::int64_t tokens) {
  if (tokens >= 1'000'000) return fmt::format("{:.2g}M", static_cast<double>(tokens) / 1e6);
  if (tokens < 1'000) return std::to_string(tokens);
  return fmt::format("{}k", tokens / (tokens % 1'000 != 0 && tokens % 1'024 == 0 ? 1'024 : 1'000));
}

std::string duration_text(std::int64_t seconds) {
  if (seconds < 60) return fmt::format("{}s", seconds);
  return seconds < 3'600 ? fmt::format("{}m {}s", seconds / 60, seconds % 60)
                         : fmt::format("{}h {}m", seconds / 3'600, seconds / 60 % 60);
}

std::time_t time_of(const std::string& utc) {
  std::tm time{};
  ::strptime(utc.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  return ::timegm(&time);
}

}  // namespace tenon::cli
