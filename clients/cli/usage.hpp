#pragma once

#include "protocol/types/home.hpp"

namespace tenon::cli {

inline constexpr int max_usage_days = 3'660;

struct UsageOptions {
  std::optional<std::string> by;
  std::optional<int> days;
  std::optional<std::string> session;
};

// `tenon usage`. Returns the exit status.
int show_usage(const Home& home, const UsageOptions& options, bool as_json);

}  // namespace tenon::cli
