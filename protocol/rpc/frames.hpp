#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::rpc {

inline constexpr std::size_t max_frame_size = std::size_t{32} << 20;

// Cuts a byte stream into frames, one a line. Blank lines are skipped.
class FrameReader {
 public:
  struct Frame {
    std::string_view text;   // Valid until the next call of feed.
    bool oversized = false;  // Reported as soon as the limit is passed. The rest of that line is dropped.
  };

  explicit FrameReader(std::size_t limit = max_frame_size) : limit_(limit) {}

  void feed(std::string_view bytes);
  std::optional<Frame> next();

  // What has been fed and is not yet in a frame.
  std::string_view rest() const { return std::string_view(buffer_).substr(start_); }

 private:
  std::size_t limit_;
  std::string buffer_;
  std::size_t start_ = 0;    // Of the next frame.
  std::size_t scanned_ = 0;  // There is no newline between start_ and here.
  bool dropping_ = false;
};

}  // namespace tenon::rpc
