#pragma once

#include "protocol/types/home.hpp"

namespace tenon::server {

// Takes the lock that makes this process the only daemon of its home, to be held for life.
// Empty if another daemon answers. One that is starting or stopping is waited for.
Fd become_the_daemon(const Home& home);

}  // namespace tenon::server
