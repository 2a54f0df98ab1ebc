#pragma once

#include "daemon/server/router.hpp"
#include "protocol/types/web_methods.hpp"

namespace tenon::server {

// A page is an ordinary client: its WebSocket is joined to a local socket that the server admits.
class WebMethods {
 public:
  using Admit = std::function<Peer&(Fd)>;
  WebMethods(Router& router, Admit admit);

 private:
  void serve(Peer& peer, const method::ServeWeb& params, const Reply& reply);
  static void info(WebMethods& self, Peer& peer, const method::WebInfo& params, const Reply& reply);

  Admit admit_;
};

}  // namespace tenon::server
