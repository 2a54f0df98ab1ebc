// Ways in from outside: chat bots, signed webhooks and OpenAI's API. docs/gateway.md describes them.
#pragma once

#include "daemon/server/parts.hpp"
#include "protocol/types/gateway_methods.hpp"

namespace tenon::gateway {

class Switchboard;

// It is on while a file says so, which also holds the variables that its sessions run with.
class Gateway {
 public:
  Gateway(server::Router& router, const server::Parts& parts);

  bool is_on() const { return switchboard_ != nullptr; }
  static bool is_answering();  // A request is open that the next daemon could not take over.
  void close();                // As the daemon stops. The next one opens it again.

 private:
  void open();
  void answer_status(server::Peer& peer, const method::GatewayStatus& params, const server::Reply& reply);
  void turn(server::Peer& peer, const method::SwitchGateway& params, const server::Reply& reply);
  void add(server::Peer& peer, const method::AddChannel& params, const server::Reply& reply);
  void remove(server::Peer& peer, const method::RemoveChannel& params, const server::Reply& reply);

  const server::Parts& parts_;
  std::shared_ptr<Switchboard> switchboard_;
};

}  // namespace tenon::gateway
