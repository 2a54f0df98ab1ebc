#pragma once

#include "providers/errors.hpp"

namespace tenon::providers {

// How long to wait after the `failures`th failure in a row, or nothing if it is time to give up.
std::optional<std::chrono::milliseconds> retry_delay(const ProviderError& error, int failures, int retries);

}  // namespace tenon::providers
