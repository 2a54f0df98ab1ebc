#include "protocol/net/web_frames.hpp"

#include <utility>

#include "protocol/types/error.hpp"

namespace tenon::net {
namespace {

constexpr unsigned top_bit = 0x80;  // Marks the last frame in the first byte, and a masked one in the second.

// The second byte has the payload's length, or says that the next two or eight have it.
constexpr std::size_t length_bytes(std::size_t mark) { return mark < 126 ? 0 : mark == 126 ? 2 : 8; }

}  // namespace

std::string web_frame(const WebMessage& message, std::string_view mask) {
  const std::size_t size = message.bytes.size();
  const std::size_t mark = size < 126 ? size : size <= 0xFFFF ? 126 : 127;
  std::string frame{static_cast<char>(top_bit | static_cast<unsigned>(message.opcode)),
                    static_cast<char>(top_bit | mark)};
  for (std::size_t n = length_bytes(mark); n > 0; --n) frame += static_cast<char>(size >> (8 * (n - 1)));
  frame += mask.substr(0, 4);
  for (std::size_t n = 0; n < size; ++n) frame += static_cast<char>(message.bytes[n] ^ mask[n % 4]);
  return frame;
}

std::optional<WebMessage> WebFrameReader::next() {
  const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<unsigned char>(unread_[at]); };
  while (unread_.size() >= 2) {
    const bool is_last = (byte(0) & top_bit) != 0;
    const std::size_t code = byte(0) & ~top_bit;
    const bool is_control = code >= 8 && code <= 10 && is_last && byte(1) < 126;
    const bool is_data = code <= 2 && (code == 0) == begun_.has_value() && (byte(1) & top_bit) == 0;
    if (!is_control && !is_data) throw BadInput("the server sent a broken WebSocket frame");

    const std::size_t start = 2 + length_bytes(byte(1));
    if (unread_.size() < start) break;
    std::size_t size = start == 2 ? byte(1) : 0;
    for (std::size_t at = 2; at < start; ++at) size = (size << 8) | byte(at);
    if (size > max_message - (begun_ ? begun_->bytes.size() : 0))
      throw BadInput("the server sent a WebSocket message of over 16 MiB");
    if (unread_.size() < start + size) break;

    WebMessage frame{static_cast<Opcode>(code), unread_.substr(start, size)};
    unread_.erase(0, start + size);
    if (is_control) return frame;
    if (begun_) {
      begun_->bytes += frame.bytes;
    } else {
      begun_ = std::move(frame);
    }
    if (is_last) return std::exchange(begun_, std::nullopt);
  }
  return std::nullopt;
}

}  // namespace tenon::net
