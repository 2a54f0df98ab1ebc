#include "providers/retry.hpp"

#include <random>

namespace tenon::providers {

using namespace std::chrono_literals;

std::optional<std::chrono::milliseconds> retry_delay(const ProviderError& error, int failures, int retries) {
  if (failures > retries || (error.fault != Fault::transient && error.fault != Fault::unreachable)) return std::nullopt;
  if (error.retry_after) return *error.retry_after <= 60s ? error.retry_after : std::nullopt;

  // Jitter keeps sessions that failed together from coming back together.
  std::random_device random;
  const auto full = 500ms * (1 << std::min(failures - 1, 4));
  return full * std::uniform_int_distribution(75, 100)(random) / 100;
}

}  // namespace tenon::providers
