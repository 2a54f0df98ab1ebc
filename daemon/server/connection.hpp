#pragma once

#include <boost/asio/local/stream_protocol.hpp>

#include "daemon/server/peer.hpp"
#include "protocol/net/async.hpp"

namespace tenon::server {

// A client's socket. Frames are written in order, many at a time; a client that stops reading them is dropped.
class Connection final : public Outlet, public std::enable_shared_from_this<Connection> {
 public:
  using Socket = boost::asio::local::stream_protocol::socket;

  explicit Connection(Socket socket) : socket_(std::move(socket)) {}

  // Returns when the client has gone, detached from its sessions.
  net::Task<> serve(const Router& router);

  void send(std::string_view frame) override;
  void hold_until_exit() override;

  // Stops reading. What is queued is still written.
  void hang_up();

 private:
  void write_more();
  void drop();

  Socket socket_;
  std::string queued_;
  std::string writing_;
  bool busy_ = false;       // A write is under way or about to be.
  bool answering_ = false;  // What is sent now was asked for, as a replay is, so it may be of any size.
  std::size_t asked_for_ = 0;
  std::size_t largest_ = 0;  // Of the queued frames. One, however large, is no sign of a slow client.
  std::shared_ptr<net::Signal> drained_;
};

}  // namespace tenon::server
