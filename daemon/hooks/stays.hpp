#pragma once

#include "daemon/session/sessions.hpp"
#include "protocol/net/async.hpp"
#include "protocol/types/home.hpp"

namespace tenon::hooks {

class Stay;

// The sessions that have hooks, and what happens to them between turns. All of it is for the loop.
class Stays {
 public:
  Stays(const Home& home, session::Sessions& sessions);

  // As a turn starts. Null if there are no hooks.
  std::shared_ptr<Stay> of(const session::Session& session, const config::Config& config);

  void after_change(const session::Session& session);  // Of its activity, perhaps.
  void after_sweep();
  void after_removal(const std::string& id);

  // As the daemon stops: ends the hooks in the background, and those of SessionEnd a little later. True once all have.
  bool wind_down();

  void in_background(net::Task<> work);
  std::stop_token stopping() const { return stopping_.get_token(); }
  std::stop_token stopped() const { return stopped_.get_token(); }

 private:
  net::Task<> follow(net::Task<> work);
  void end(const std::string& id);

  const Home& home_;
  session::Sessions& sessions_;
  std::map<std::string, std::shared_ptr<Stay>> stays_;
  int running_ = 0;
  std::stop_source stopping_, stopped_;
  std::chrono::steady_clock::time_point last_moment_;
};

}  // namespace tenon::hooks
