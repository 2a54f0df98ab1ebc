#include "protocol/rpc/frames.hpp"

#include <utility>

#include "protocol/types/text.hpp"

namespace tenon::rpc {

void FrameReader::feed(std::string_view bytes) {
  if (start_ > 0) {
    buffer_ = buffer_.substr(start_);  // A new string, so that one large frame does not hold its memory for good.
    scanned_ -= std::exchange(start_, 0);
  }
  buffer_ += bytes;
}

std::optional<FrameReader::Frame> FrameReader::next() {
  for (std::size_t end = 0; (end = buffer_.find('\n', scanned_)) != std::string::npos;) {
    const std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
    start_ = scanned_ = end + 1;
    if (std::exchange(dropping_, false)) continue;
    if (line.size() > limit_) return Frame{.oversized = true};
    if (!trim(line).empty()) return Frame{without_bom(line)};
  }
  scanned_ = buffer_.size();
  if (dropping_ || scanned_ - start_ > limit_) {
    start_ = scanned_;
    if (!std::exchange(dropping_, true)) return Frame{.oversized = true};
  }
  return std::nullopt;
}

}  // namespace tenon::rpc
