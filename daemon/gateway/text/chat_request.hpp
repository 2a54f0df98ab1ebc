// A request to OpenAI's Chat Completions API, as a session takes it. No I/O.
#pragma once

#include "protocol/types/conversation.hpp"
#include "protocol/types/json.hpp"

namespace tenon::gateway {

// The API keeps no state: each request repeats the conversation. A mark stands for a conversation up to some message,
// and so finds the session that has had just that one.
struct ChatRequest {
  explicit ChatRequest(std::string_view body, std::string_view idempotency_key = "");  // Throws BadInput.

  std::string mark_after(std::string_view reply) const;

  std::vector<Content> message;  // The last one.
  std::vector<Content> earlier;  // All before it, for a session that has not had them.
  std::string earlier_mark;
  std::string own_mark;  // Of this very request, and so of its retries.
  json::value schema;    // That the reply must fit, if any.
  bool streams = false;
  bool streams_usage = false;
};

}  // namespace tenon::gateway
