#pragma once

#include <functional>

#include "protocol/types/home.hpp"

namespace tenon::server {

// Wires the daemon's parts together and serves until it is stopped. The caller holds the daemon's lock.
// `on_ready` is called once clients can connect. Throws Error if it cannot start.
void serve(const Home& home, const std::function<void()>& on_ready);

// Makes `serve` return once it has no client and no running turn. Any thread may call it.
void stop_when_unused();

}  // namespace tenon::server
