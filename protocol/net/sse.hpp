#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "protocol/types/text.hpp"

namespace tenon::net {

// Cuts server-sent events out of bytes that may be split anywhere.
class SseParser {
 public:
  using OnData = std::function<void(std::string_view data)>;

  static constexpr std::size_t max_event_size = std::size_t{64} << 20;

  explicit SseParser(OnData on_data) : on_data_(std::move(on_data)) {}

  // Throws Error past max_event_size.
  void feed(std::string_view bytes);

  // At the end of the stream: hands over a last event that lacks its blank line.
  void finish();

  // The fields beside the data. `name` is that of the event being handed over; the others last until they change.
  std::string name;
  std::string last_id;  // Of the last whole event.
  std::string retry;

 private:
  void take_line(std::string_view line);

  OnData on_data_;
  std::string line_;
  std::string data_;
  std::string id_;
};

}  // namespace tenon::net
