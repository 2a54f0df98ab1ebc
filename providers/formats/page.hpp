// The format of a chat page: text is typed, and the reply is read again and again while it grows.
#pragma once

#include "protocol/types/codec.hpp"
#include "providers/format.hpp"

namespace tenon::providers {

extern const Format page_format;

// Where a reply stands on the site. It is logged with the reply, so a chat is found again after any restart.
struct PageChat {
  std::string url;
  std::int64_t replies = 0;  // That the page showed.
  std::string mark;          // Of the last.
  std::string id;            // Tells it from another in the same words.
};
BOOST_DESCRIBE_STRUCT(PageChat, (), (url, replies, mark, id))

// A request's body.
struct PageRequest {
  std::string whole;  // For a new chat.
  std::optional<PageChat> chat;
  std::string news;  // What that chat lacks.
};
BOOST_DESCRIBE_STRUCT(PageRequest, (), (whole, chat, news))

struct PageEvent {
  std::string markdown;          // All of the reply so far.
  std::optional<PageChat> chat;  // With the last event.
  std::int64_t sent = 0;         // The bytes of the chat before the reply.
};
BOOST_DESCRIBE_STRUCT(PageEvent, (), (markdown, chat, sent))

}  // namespace tenon::providers
