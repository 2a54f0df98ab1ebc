#pragma once

#include "daemon/models/models.hpp"
#include "daemon/server/router.hpp"

namespace tenon::server {

// Checks what a session in the client's folder and environment would need.
class Doctor {
 public:
  Doctor(Router& router, const Home& home, models::Models& models);

 private:
  void answer(Peer& peer, const method::Doctor& params, const Reply& reply);

  const Home& home_;
  models::Models& models_;
};

}  // namespace tenon::server
