#pragma once

#include "daemon/server/parts.hpp"
#include "protocol/net/bell.hpp"

namespace tenon::automation {

// The batches that are under way.
struct Batches {
  const server::Parts& parts;
  std::map<std::string, std::stop_source> running;  // By name.
  std::int64_t lanes = 0;                           // Of all of them.
  net::Bell ended;
  std::stop_source stopping;
};

void add_batch_methods(server::Router& router, Batches& batches);

}  // namespace tenon::automation
