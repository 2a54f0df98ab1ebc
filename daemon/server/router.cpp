#include "daemon/server/router.hpp"

#include "protocol/types/text.hpp"

namespace tenon::server {

void Reply::ok(const json::value& result) const {
  if (id_) send(rpc::response(*id_, result));
}

void Reply::fail(const std::exception& error) const {
  if (id_) send(rpc::error_response(*id_, rpc::to_rpc_error(error)));
}

void Reply::on_cancel(std::function<void()> canceller) const {
  if (const auto peer = peer_.lock(); peer && id_) peer->cancellers[serialize(*id_)] = std::move(canceller);
}

void Reply::send(std::string_view frame) const {
  if (const auto peer = peer_.lock(); peer && id_) {
    peer->cancellers.erase(serialize(*id_));
    peer->prompts.erase(serialize(*id_));
    peer->outlet.send(frame);
  }
}

void Router::dispatch(Peer& peer, const rpc::Message& message) const {
  const Reply reply(peer, message.id);
  try {
    constexpr std::size_t max_open = 1'000;  // Each may hold a thread.
    if (message.id && peer.cancellers.size() >= max_open) {
      throw Error("1,000 requests of this client are still open; wait for their answers");
    }
    const auto found = routes_.find(message.method);
    if (found == routes_.end()) {
      throw rpc::RpcError(rpc::Code::unknown_method, "there is no method " + summary(message.method, 80));
    }
    if (found->second.needs == Needs::initialize) {
      if (peer.dialect.version == 0) throw rpc::RpcError(rpc::Code::invalid_request, "call initialize first");
      peer.began = true;
    }
    found->second.handle(peer, message.body, reply);
  } catch (const std::exception& error) {
    reply.fail(error);
  }
}

}  // namespace tenon::server
