#pragma once

#include <chrono>
#include <optional>

#include "protocol/types/error.hpp"
#include "providers/format.hpp"

namespace tenon::providers {

enum class Fault {
  transient,        // Worth another try.
  unreachable,      // No connection: the address, proxy or certificate is wrong, or the server is down.
  auth,             // A missing or refused key.
  quota,            // No credit left.
  unknown_model,    //
  overflow,         // The prompt does not fit the window.
  stale_reasoning,  // Earlier reasoning was refused; a new prefix drops it.
  bad_media,        // An image or PDF was refused.
  rejected,         // Any other refusal.
};

// what() is the provider's own message.
struct ProviderError : Error {
  ProviderError(Fault fault, const std::string& message) : Error(message), fault(fault) {}

  Fault fault;
  int status = 0;  // HTTP's, or 0.
  std::optional<std::chrono::milliseconds> retry_after;
};

// From a response that is no success, or with status 200 from an error inside a stream. Header names are lowercase.
ProviderError classify(int status, const Headers& headers, std::string_view body);

// What is secret in the headers that a user has set.
std::vector<std::string> header_keys(const std::map<std::string, std::string>& headers);

// Who failed and what they said, with no remedy and no full stop, for when tenon deals with it.
std::string brief(const ProviderError& error, const Model& model);

// One plain sentence for the user, with the remedy. It never holds the key, even if the provider repeated it.
std::string explain(const ProviderError& error, const Model& model);

}  // namespace tenon::providers
