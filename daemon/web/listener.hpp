// The daemon's listeners. The pages of `tenon web` and the gateway share one where they ask for the same port.
#pragma once

#include "protocol/net/http_server.hpp"

namespace tenon::web {

enum class Tenant : char { pages, gateway };

// A tenant's place on a listener. The listener closes with its last one.
class Tenancy {
 public:
  Tenancy(std::uint16_t port, Tenant tenant, net::HttpServer::Handler handler);  // Any free port for 0. Throws Error.
  Tenancy(const Tenancy&) = delete;
  Tenancy& operator=(const Tenancy&) = delete;
  ~Tenancy();

  std::uint16_t port() const;

 private:
  struct Listener;

  Tenant tenant_;
  std::shared_ptr<Listener> listener_;
  std::stop_source ended_;
};

}  // namespace tenon::web
