#pragma once

#include <functional>

namespace tenon::net {

// Runs `work`, which must not throw, on a thread that is free or new. The pool has no fixed size, because work may
// wait for a command or a person for hours; threads that stay idle end.
void run_on_worker(std::function<void()> work);

}  // namespace tenon::net
