#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tenon::net {

// Cuts server-sent events out of bytes that may be split anywhere. Only their data matters to tenon.
class SseParser {
 public:
  using OnData = std::function<void(std::string_view data)>;

  static constexpr std::size_t max_event_size = std::size_t{64} << 20;

  explicit SseParser(OnData on_data) : on_data_(std::move(on_data)) {}

  // Throws Error past max_event_size.
  void feed(std::string_view bytes);

  // At the end of the stream: hands over a last event that lacks its blank line.
  void finish();

 private:
  void take_line(std::string_view line);

  OnData on_data_;
  std::string line_;
  std::string data_;
};

}  // namespace tenon::net
