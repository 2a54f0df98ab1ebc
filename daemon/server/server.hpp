#pragma once

#include <functional>

#include "protocol/types/home.hpp"

namespace tenon::server {

enum class Lifetime : char {
  until_stopped,
  until_idle,  // As the setting idle_seconds says.
  with_stdio,  // It never hands over, as its own thread relays a client.
};

// Wires the daemon's parts together and serves until it is stopped. `on_ready` is called once clients can connect.
// Throws Error if it cannot start.
void serve(const Home& home, Fd lock, Lifetime lifetime, const std::function<void()>& on_ready);

// The same, from what an older daemon in this process has left in `state`.
void succeed(const Home& home, Fd state);

// Makes `serve` return once it has no client and no running turn. Any thread may call it.
void stop_when_unused();

}  // namespace tenon::server
