#pragma once

#include "protocol/net/bell.hpp"
#include "providers/errors.hpp"

namespace tenon::agent {

// Paces the requests of sessions that share a rate limit. When one is refused, all wait; then half as many go at a
// time, and more with each reply.
class Throttle {
 public:
  // A request's place among those under way. An empty one does nothing.
  class Pass {
   public:
    Pass() = default;
    explicit Pass(std::shared_ptr<Throttle> throttle);

    void succeeded() const;
    // True if the error is a rate limit, and the request should wait for another pass.
    bool backs_off(const providers::ProviderError& error) const;

   private:
    std::shared_ptr<Throttle> throttle_;  // Letting go of it gives up the place.
    int round_ = 0;
  };

  static net::Task<Pass> admit(std::shared_ptr<Throttle> throttle, std::stop_token stop);

  std::function<void(std::string notice)> on_hold;

 private:
  net::Deadline until_;
  double width_ = std::numeric_limits<double>::max();
  int under_way_ = 0;
  int round_ = 0;    // Requests that began before the last refusal say nothing new.
  int strikes_ = 0;  // Rounds in a row with no reply.
  net::Bell room_;
};

}  // namespace tenon::agent
