#pragma once

#include "protocol/net/link.hpp"
#include "protocol/net/web_frames.hpp"

namespace tenon::net {

// The server has ended the connection.
struct SocketClosed : NetworkError {
  SocketClosed(const std::string& message, int code) : NetworkError(Stage::exchanging, message), code(code) {}

  int code;  // 0 if it gave none.
};

// A client's WebSocket, by the same proxies and certificates as HTTP.
class WebSocket : public std::enable_shared_from_this<WebSocket> {
 public:
  // For a ws:// or wss:// address. It gives up after a silence of `patience`. Throws Error and Cancelled, as `receive`.
  static Task<std::shared_ptr<WebSocket>> open(std::string url, const Environment& environment,
                                               std::chrono::seconds patience, std::stop_token stop);

  explicit WebSocket(std::shared_ptr<Link> link) : link_(std::move(link)) {}

  Task<std::string> receive(std::stop_token stop);  // Answers pings meanwhile.
  void send(std::string text) { queue({Opcode::text, std::move(text)}); }
  void drop() { link_->close(); }

 private:
  Task<> shake_hands(std::string target, std::stop_token stop);
  Task<std::string_view> read(std::stop_token stop);
  void queue(const WebMessage& message);
  static Task<> write(std::shared_ptr<WebSocket> self);

  std::shared_ptr<Link> link_;
  WebFrameReader frames_;
  std::string unsent_;
  bool is_writing_ = false;
};

}  // namespace tenon::net
