#pragma once

#include "protocol/net/async.hpp"

namespace tenon::providers {

// Takes a request to a model by another way than HTTP.
class Courier {
 public:
  using OnEvent = std::function<void(std::string_view data)>;

  virtual ~Courier() = default;

  // Calls `on_event` on the loop, with what the format's decoder takes. Throws Error and Cancelled.
  virtual net::Task<> carry(std::string body, OnEvent on_event, std::stop_token stop) const = 0;
};

}  // namespace tenon::providers
