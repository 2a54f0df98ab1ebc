#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "clients/cli/tunnel.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/rpc/message.hpp"
#include "protocol/types/home.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::cli {

// The frame that gives the daemon this process's environment.
std::string hello();

// A blocking connection to the daemon.
class Client {
 public:
  explicit Client(Fd socket) : socket_(std::move(socket)) {}

  // Starts the daemon if need be, and agrees on ACP v2. `attended`: a person is there to fill in forms.
  static Client open(const Home& home, bool attended = false);
  static Client through(std::shared_ptr<Tunnel> tunnel, bool attended);  // One that has been greeted.

  // Returns the request's id.
  template <class Method>
  std::int64_t request(const Method& params) {
    send(rpc::request(++last_id_, Method::name, to_json(params)));
    return last_id_;
  }

  template <class Method>
  void notify(const Method& params) {
    send(rpc::notification(Method::name, to_json(params)));
  }

  // Waits for the result, keeping whatever else arrives for `next`. Throws RpcError.
  template <class Method>
  auto call(const Method& params) {
    json::value result = result_of(request(params));
    if constexpr (requires { typename Method::Result; }) {
      return from_json<typename Method::Result>(result);
    } else {
      return result;
    }
  }

  void send(std::string_view frames);

  int fd() const { return socket_.get(); }
  // Blocks for more bytes. False when the daemon has closed the connection.
  bool receive();
  // The next message of those received.
  std::optional<rpc::Message> next();

  // Gets the notifications that `call` passes over.
  std::function<void(const rpc::Message&)> on_notification;

 private:
  std::optional<rpc::Message> next_frame();
  json::value result_of(std::int64_t id);

  std::shared_ptr<Tunnel> tunnel_;
  Fd socket_;
  rpc::FrameReader frames_{std::numeric_limits<std::size_t>::max()};
  std::deque<rpc::Message> set_aside_;
  std::int64_t last_id_ = 0;
};

// For when the connection ends too early.
[[noreturn]] void throw_daemon_gone();

}  // namespace tenon::cli
