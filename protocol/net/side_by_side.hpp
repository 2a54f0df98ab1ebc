// Asking several servers at once, and none for too long.
#pragma once

#include "protocol/net/async.hpp"

namespace tenon::net {

// Runs work(0) to work(count - 1), at most `width` at a time. When all have ended, throws the first failure.
Task<> side_by_side(std::size_t count, std::size_t width, std::function<Task<>(std::size_t)> work);

// Its token fires when the time is up, or when `outer` does.
class TimeLimit {
 public:
  TimeLimit(std::chrono::seconds time, const std::stop_token& outer);
  ~TimeLimit() { source_.request_stop(); }

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> follow_;
};

}  // namespace tenon::net
