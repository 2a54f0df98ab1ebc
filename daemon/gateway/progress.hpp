#pragma once

#include "daemon/gateway/outbox.hpp"

namespace tenon::gateway {

// A turn's latest steps, in one post that is kept up to date. Where posts cannot be edited, there is one a minute.
class Progress {
 public:
  void add_step(std::string_view title);
  void set_notice(std::string_view text);

  bool is_due() const { return steps_ > 0 && !card_; }
  void show(Outbox& outbox);
  void end(Outbox& outbox, Stop stop);

 private:
  void put(Outbox& outbox, const std::string& heading);

  std::deque<std::string> latest_;
  int steps_ = 0;
  std::string notice_;
  CardPtr card_;
  std::chrono::steady_clock::time_point next_post_;
};

}  // namespace tenon::gateway
