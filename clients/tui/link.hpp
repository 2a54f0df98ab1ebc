// The connection to the daemon, with answers that go to callbacks.
#pragma once

#include "clients/cli/client.hpp"

namespace tenon::tui {

class Link {
 public:
  using Done = std::function<void(const json::value& result)>;
  using Failed = std::function<void(const rpc::RpcError&)>;

  explicit Link(const Home& home) : home_(home) {}

  // Starts the daemon if need be. The requests of an earlier connection are forgotten.
  void connect();
  bool is_up() const { return client_.fd() >= 0; }
  int fd() const { return next_try_ ? next_try_->socket.get() : client_.fd(); }
  bool daemon_runs() const;

  // Connects first, if the connection was lost. One to another machine comes back by itself, and until then this
  // throws.
  cli::Client& client();

  // An error that nobody takes is thrown by `deliver`.
  template <class Method>
  void request(const Method& params, Done done = {}, Failed failed = {}) {
    waiting_[client().request(params)] = {std::move(done), std::move(failed)};
  }

  template <class Method>
  void ask(const Method& params, std::function<void(const typename Method::Result&)> done, Failed failed = {}) {
    request(
        params,
        [done = std::move(done)](const json::value& result) { done(from_json<typename Method::Result>(result)); },
        std::move(failed));
  }

  // When fd() is readable. False if the connection is lost, which fails the requests that wait.
  bool receive();
  // Hands on one message of those received. False if there is none.
  bool deliver();

  std::function<void(rpc::Message)> on_message;  // Notifications and the daemon's requests.
  std::function<void()> on_reconnect;

 private:
  void take_next_try();

  const Home& home_;
  cli::Client client_{Fd()};
  std::map<std::int64_t, std::pair<Done, Failed>> waiting_;
  bool lost_ = false;
  std::shared_ptr<cli::Tunnel> next_try_;
  int failures_ = 0;
  std::string trouble_;  // What became of the last.
};

}  // namespace tenon::tui
