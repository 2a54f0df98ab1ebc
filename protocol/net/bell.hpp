#pragma once

#include <set>

#include <boost/asio/steady_timer.hpp>

#include "protocol/net/async.hpp"
#include "protocol/types/error.hpp"

namespace tenon::net {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline in(std::chrono::milliseconds time) { return std::chrono::steady_clock::now() + time; }

// A condition variable for the loop's coroutines. It must outlive those that wait.
class Bell {
 public:
  void ring() {
    for (asio::steady_timer* timer : waiting_) timer->cancel();
  }

  // False if the deadline came first. Throws Cancelled.
  Task<bool> wait(std::function<bool()> is_done, Deadline deadline, std::stop_token stop) {
    asio::steady_timer timer(loop(), deadline);
    const std::stop_callback on_stop(stop, [&] { timer.cancel(); });
    while (!stop.stop_requested()) {
      if (is_done()) co_return true;
      if (std::chrono::steady_clock::now() >= deadline) co_return false;
      waiting_.insert(&timer);
      co_await timer.async_wait(with_error);
      waiting_.erase(&timer);
    }
    throw Cancelled();
  }

 private:
  std::set<asio::steady_timer*> waiting_;
};

}  // namespace tenon::net
