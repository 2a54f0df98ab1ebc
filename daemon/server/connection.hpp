#pragma once

#include <boost/asio/local/stream_protocol.hpp>

#include "daemon/server/peer.hpp"
#include "protocol/net/async.hpp"

namespace tenon::server {

// A client's socket. Frames are written in order, many at a time; a client that stops reading them is dropped.
class Connection final : public Outlet, public std::enable_shared_from_this<Connection> {
 public:
  using Socket = boost::asio::local::stream_protocol::socket;

  Connection(Socket socket, const Router& router)
      : socket_(std::move(socket)), peer_(std::make_shared<Peer>(router, *this)) {}

  // Returns when the client has gone. `after_frame` is called between its messages.
  net::Task<> serve(std::function<void()> after_frame);

  Peer& peer() const { return *peer_; }
  void close() { peer_.reset(); }  // Detaches it from its sessions. What is queued is still written.

  // With the socket, these are all that another process needs to go on with the stream, unless a write is under way.
  bool is_writing() const { return !writing_.empty() || !socket_.is_open(); }
  int descriptor() { return socket_.native_handle(); }
  std::string_view unread() const { return frames_.rest(); }
  std::string_view unsent() const { return queued_; }
  void feed(std::string_view bytes) { frames_.feed(bytes); }

  void send(std::string_view frame) override;
  void flush() override;
  void hold_until_exit() override;

  // Stops reading. What is queued is still written.
  void hang_up();

 private:
  bool read_some();
  void write_more();
  void drop();

  Socket socket_;
  std::shared_ptr<Peer> peer_;
  rpc::FrameReader frames_;
  std::string queued_;
  std::string writing_;
  bool busy_ = false;       // A write is under way or about to be.
  bool answering_ = false;  // What is sent now was asked for, as a replay is, so it may be of any size.
  std::size_t asked_for_ = 0;
  std::size_t largest_ = 0;  // Of the queued frames. One, however large, is no sign of a slow client.
  std::shared_ptr<net::Signal> drained_;
};

using Connections = std::set<std::shared_ptr<Connection>>;

}  // namespace tenon::server
