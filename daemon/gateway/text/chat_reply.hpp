// An answer in the shape of OpenAI's Chat Completions API, whole or as the events of a stream. No I/O.
#pragma once

#include <ctime>

#include "protocol/types/conversation.hpp"
#include "protocol/types/json.hpp"

namespace tenon::gateway {

struct ChatReply {
  json::object whole(std::string_view text, const TurnEnd& end) const;

  std::string opening() const;
  std::string news(std::string_view steps, std::string_view text) const;  // With neither, it keeps the stream alive.
  std::string closing(const TurnEnd& end, bool with_usage) const;

  std::string id;
  std::string model;
  std::int64_t created = std::time(nullptr);
};

std::string stream_event(const json::object& data);

// Such an end is answered with an error.
inline bool has_failed(const TurnEnd& end) { return end.stop == Stop::error || end.stop == Stop::cancelled; }

}  // namespace tenon::gateway
