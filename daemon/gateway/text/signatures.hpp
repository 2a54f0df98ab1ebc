// Who sent a webhook. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "protocol/types/error.hpp"

namespace tenon::gateway {

// A request from a stranger. Its message is one of a few fixed texts, such as "a wrong signature".
struct Stranger : Error {
  using Error::Error;
};

using RequestHeaders = std::map<std::string, std::string, std::less<>>;  // With lowercase names.

// "whsec_" and 32 random bytes in base64, which suits every kind of sender.
std::string new_secret();

bool is_signed(const RequestHeaders& headers);

// Checks a signature as Standard Webhooks define it, or else as GitHub and Meta make it. Throws Stranger.
// Returns what is the same whenever this delivery is repeated, made only of what was signed.
std::string checked_delivery(const RequestHeaders& headers, std::string_view body, std::string_view secret,
                             std::int64_t now_in_seconds);

}  // namespace tenon::gateway
