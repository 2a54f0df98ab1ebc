#include "clients/tui/link.hpp"

#include "clients/cli/place.hpp"
#include "protocol/rpc/local_socket.hpp"

namespace tenon::tui {

void Link::connect() {
  if (next_try_) throw Error("Not connected yet" + trouble_);
  client_ = cli::Client::open(home_, true);
  waiting_.clear();
  lost_ = false;
}

bool Link::daemon_runs() const { return cli::remote_host() == nullptr && rpc::connect_local(home_.socket()); }

cli::Client& Link::client() {
  if (is_up()) return client_;
  const bool again = lost_;
  connect();
  if (again) on_reconnect();
  return client_;
}

void Link::take_next_try() {
  const std::shared_ptr<cli::Tunnel> tunnel = std::exchange(next_try_, nullptr);
  try {
    tunnel->await_greeting();
    client_ = cli::Client::through(tunnel, true);
  } catch (const Error& error) {
    trouble_ = std::string(": ") + error.what();
    if (trouble_.find("Permission denied") != std::string::npos) throw;  // More tries could get the user banned.
    next_try_ = std::make_shared<cli::Tunnel>(*cli::remote_host(), ++failures_);
    return;
  }
  lost_ = false;
  trouble_.clear();
  on_reconnect();
}

bool Link::receive() {
  if (next_try_) {
    take_next_try();
    return true;
  }
  if (client_.receive()) return true;
  client_ = cli::Client(Fd());
  lost_ = true;
  if (const cli::Host* host = cli::remote_host()) next_try_ = std::make_shared<cli::Tunnel>(*host, failures_ = 1);
  for (const auto& [id, callbacks] : std::exchange(waiting_, {})) {
    if (callbacks.second)
      callbacks.second({rpc::Code::cancelled, next_try_ ? "the connection was lost" : "the daemon has stopped"});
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
