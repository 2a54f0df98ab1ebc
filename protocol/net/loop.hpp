// The event loop, for code that needs no coroutines and so need not include Asio.
#pragma once

#include <functional>

namespace tenon::net {

// Runs `work` on the loop's thread, later. Any thread may call it.
void post(std::function<void()> work);

void run_loop();
void stop_loop();

}  // namespace tenon::net
