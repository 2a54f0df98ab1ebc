// Cron expressions, and the moments that they stand for in a time zone. Times are in seconds since 1970.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>

#include <absl/time/internal/cctz/include/cctz/time_zone.h>

#include "protocol/types/environment.hpp"

namespace tenon::automation {

// The library inside Abseil's time. It is one archive, where the wrapper needs a dozen that differ by version.
namespace cctz = absl::time_internal::cctz;

// The one that a process with these variables lives in.
std::string usual_zone(const Environment& environment);

class Cron {
 public:
  Cron(std::string_view expression, const std::string& zone);  // Throws BadInput.

  // A time of day that the clocks skip comes when they jump, and one that they repeat comes once. An expression for
  // every hour goes by the time that really passes. Nothing if it never comes.
  std::optional<std::int64_t> next(std::int64_t after) const;

  std::string shown(std::int64_t time) const;

 private:
  bool is_on(cctz::civil_day day) const;

  std::bitset<60> minutes_, hours_, days_, months_, weekdays_;
  bool either_day_ = false;
  cctz::time_zone zone_;
};

}  // namespace tenon::automation
