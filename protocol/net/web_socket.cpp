#include "protocol/net/web_socket.hpp"

#include <array>

#include <fmt/format.h>
#include <openssl/sha.h>

#include "protocol/types/text.hpp"

namespace tenon::net {
namespace {

// What a server must answer to show that it has understood.
std::string proof_for(std::string key) {
  key += "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(key.data()), key.size(), reinterpret_cast<unsigned char*>(digest.data()));
  return to_base64(digest);
}

}  // namespace

Task<std::shared_ptr<WebSocket>> WebSocket::open(std::string url, const Environment& environment,
                                                 std::chrono::seconds patience, std::stop_token stop) {
  if (url.starts_with("ws")) url.replace(0, 2, "http");
  const Destination destination = destination_of(url, environment);
  auto socket = std::make_shared<WebSocket>(co_await Link::open(destination.route, stop));
  socket->link_->set_patience(patience);
  co_await socket->shake_hands(destination.target, stop);
  co_return socket;
}

Task<> WebSocket::shake_hands(std::string target, std::stop_token stop) {
  constexpr std::size_t longest_answer = 65'536;
  const std::string key = to_base64(random_id());
  const std::string& server = link_->route().server.authority;
  const std::string request = fmt::format(
      "GET {} HTTP/1.1\r\nHost: {}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: {}\r\n"
      "Sec-WebSocket-Version: 13\r\n\r\n",
      target, server, key);
  const std::array<std::string_view, 1> pieces{request};
  co_await link_->write(pieces);

  std::string answer;
  while (answer.find("\r\n\r\n") == npos && answer.size() < longest_answer) answer += co_await read(stop);
  const std::size_t end = answer.find("\r\n\r\n");
  if (end == npos || !answer.starts_with("HTTP/1.1 101") || answer.find(proof_for(key)) > end) {
    throw NetworkError(NetworkError::Stage::connecting,
                       fmt::format("{} did not open a WebSocket: {}", server, summary(answer, 80)));
  }
  frames_.feed(std::string_view(answer).substr(end + 4));
}

Task<std::string_view> WebSocket::read(std::stop_token stop) try {
  const std::stop_callback on_stop(stop, [this] { drop(); });
  const std::string_view bytes = co_await link_->read();
  if (bytes.empty()) throw SocketClosed(link_->route().server.authority + " closed the connection", 0);
  co_return bytes;
} catch (const NetworkError&) {
  if (stop.stop_requested()) throw Cancelled();
  throw;
}

Task<std::string> WebSocket::receive(std::stop_token stop) {
  while (!stop.stop_requested()) {
    std::optional<WebMessage> message = frames_.next();
    if (!message) {
      frames_.feed(co_await read(stop));
    } else if (message->opcode == Opcode::ping) {
      queue({Opcode::pong, std::move(message->bytes)});
    } else if (message->opcode == Opcode::close) {
      std::string& bytes = message->bytes;
      bytes.resize(std::max<std::size_t>(bytes.size(), 2));
      const int code = (static_cast<unsigned char>(bytes[0]) << 8) | static_cast<unsigned char>(bytes[1]);
      throw SocketClosed(fmt::format("{} closed the connection: {} {}", link_->route().server.authority, code,
                                     summary(bytes.substr(2), 120)),
                         code);
    } else if (message->opcode != Opcode::pong) {
      co_return std::move(message->bytes);
    }
  }
  throw Cancelled();
}

void WebSocket::queue(const WebMessage& message) {
  unsent_ += web_frame(message, from_base64(random_id()));
  if (!std::exchange(is_writing_, true)) spawn(write(shared_from_this()));
}

Task<> WebSocket::write(std::shared_ptr<WebSocket> self) {
  while (!self->unsent_.empty()) {
    const std::string bytes = std::exchange(self->unsent_, {});
    const std::array<std::string_view, 1> pieces{bytes};
    co_await self->link_->write(pieces);
  }
  self->is_writing_ = false;
}

}  // namespace tenon::net
