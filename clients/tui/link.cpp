#include "clients/tui/link.hpp"

#include "protocol/rpc/local_socket.hpp"

namespace tenon::tui {

void Link::connect() {
  client_ = cli::Client::open(home_, true);
  waiting_.clear();
  lost_ = false;
}

bool Link::daemon_runs() const { return static_cast<bool>(rpc::connect_local(home_.socket())); }

cli::Client& Link::client() {
  if (is_up()) return client_;
  const bool again = lost_;
  connect();
  if (again) on_reconnect();
  return client_;
}

bool Link::receive() {
  if (client_.receive()) return true;
  client_ = cli::Client(Fd());
  lost_ = true;
  for (const auto& [id, callbacks] : std::exchange(waiting_, {})) {
    if (callbacks.second) callbacks.second({rpc::Code::cancelled, "the daemon has stopped"});
  }
  return false;
}

bool Link::deliver() {
  std::optional<rpc::Message> message = client_.next();
  if (!message) return false;
  if (!message->method.empty()) {
    on_message(std::move(*message));
  } else if (const auto waiting = waiting_.extract(Peek(*message->id).integer())) {
    const auto& [done, failed] = waiting.mapped();
    if (message->error && !failed) throw rpc::RpcError(*message->error);
    if (message->error) failed(*message->error);
    if (!message->error && done) done(message->body);
  }
  return true;
}

}  // namespace tenon::tui
