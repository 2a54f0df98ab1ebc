#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/home.hpp"

namespace tenon::server {

// Tells the user's desktop when a session that nobody is attached to needs them or has ended.
class Desktop {
 public:
  explicit Desktop(const Home& home) : home_(home) {}

  void after_change(const session::Session& session);

 private:
  const Home& home_;
  std::map<std::string, event::Activity> at_work_;
};

}  // namespace tenon::server
