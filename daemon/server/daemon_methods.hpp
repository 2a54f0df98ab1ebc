#pragma once

#include "daemon/server/router.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/home.hpp"

namespace tenon::server {

class Upgrade;

// The methods about a connection or the daemon as a whole.
class DaemonMethods {
 public:
  DaemonMethods(Router& router, const Home& home, session::Sessions& sessions, Upgrade* upgrade,
                std::function<void()> stop);

 private:
  void hello(Peer& peer, const method::Hello& params, const Reply& reply);
  void initialize(Peer& peer, const method::Initialize& params, const Reply& reply);
  void cancel_request(Peer& peer, const method::CancelRequest& params, const Reply& reply);
  void status(Peer& peer, const method::DaemonStatus& params, const Reply& reply);
  void stop(Peer& peer, const method::StopDaemon& params, const Reply& reply);

  const Home& home_;
  session::Sessions& sessions_;
  Upgrade* upgrade_;  // Null if this daemon cannot hand over.
  std::function<void()> stop_;
};

}  // namespace tenon::server
