// A WebSocket client's side of RFC 6455's framing. No I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tenon::net {

enum class Opcode : std::uint8_t { more = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

struct WebMessage {
  Opcode opcode = Opcode::text;
  std::string bytes;

  bool operator==(const WebMessage&) const = default;
};

// Masked with the first four bytes of `mask`.
std::string web_frame(const WebMessage& message, std::string_view mask);

// Puts a server's frames together.
class WebFrameReader {
 public:
  static constexpr std::size_t max_message = std::size_t{16} << 20;

  void feed(std::string_view bytes) { unread_ += bytes; }
  std::optional<WebMessage> next();  // Throws BadInput.

 private:
  std::string unread_;
  std::optional<WebMessage> begun_;
};

}  // namespace tenon::net
