#include "daemon/server/daemon_methods.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "daemon/server/upgrade.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::server {

DaemonMethods::DaemonMethods(Router& router, const Home& home, session::Sessions& sessions, Upgrade* upgrade,
                             std::function<void()> stop)
    : home_(home), sessions_(sessions), upgrade_(upgrade), stop_(std::move(stop)) {
  router.bind(*this, &DaemonMethods::hello, Router::Needs::nothing);
  router.bind(*this, &DaemonMethods::initialize, Router::Needs::nothing);
  router.bind(*this, &DaemonMethods::status, Router::Needs::nothing);
  router.bind(*this, &DaemonMethods::stop, Router::Needs::nothing);
  router.bind(*this, &DaemonMethods::cancel_request);
}

void DaemonMethods::hello(Peer& peer, const method::Hello& params, const Reply& reply) {
  peer.origin = std::make_shared<session::Origin>(session::Origin{params.environment(), params.umask & 0777});
  if (upgrade_ != nullptr && params.version && params.daemon) upgrade_->offer(*params.version, *params.daemon);
  reply.ok();
}

void DaemonMethods::initialize(Peer& peer, const method::Initialize& params, const Reply& reply) {
  if (peer.began) throw rpc::RpcError(rpc::Code::invalid_request, "this connection is already initialized");
  peer.dialect = acp::negotiate(params);
  reply.ok(acp::initialize_result(peer.dialect));
}

void DaemonMethods::cancel_request(Peer& peer, const method::CancelRequest& params, const Reply& reply) {
  if (const auto open = peer.cancellers.find(serialize(params.requestId)); open != peer.cancellers.end()) {
    std::exchange(open->second, [] {})();
  }
  reply.ok();
}

void DaemonMethods::status(Peer& /*peer*/, const method::DaemonStatus& /*params*/, const Reply& reply) {
  method::DaemonStatus::Result result{::getpid(), std::string(version()), to_utf8(home_.socket())};
  for (const auto& [id, session] : sessions_.live()) result.running += session->prompts.busy() ? 1 : 0;
  reply.ok(to_json(result));
}

void DaemonMethods::stop(Peer& peer, const method::StopDaemon& /*params*/, const Reply& reply) {
  peer.outlet.hold_until_exit();
  reply.ok();
  stop_();
}

}  // namespace tenon::server
