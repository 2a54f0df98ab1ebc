#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "protocol/types/json.hpp"

namespace tenon::providers {

struct Format;

// Everything needed to talk to one model with one account.
struct Model {
  std::string provider;
  std::string id;
  const Format* format = nullptr;

  std::string base_url;  // Without a final slash.
  std::string key;       // May be empty for a local server.
  std::string key_variable;

  std::int64_t context = 128'000;  // In tokens, as is max_output.
  std::int64_t max_output = 8'192;

  std::string name() const { return provider + "/" + id; }
};

}  // namespace tenon::providers
