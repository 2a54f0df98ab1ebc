// The server's side of each wire format. None of it comes from providers/, so that each checks the other.
#pragma once

#include "protocol/types/error.hpp"
#include "tests/support/model/reply.hpp"
#include "tests/support/model/request.hpp"

namespace tenon::test {

// Streams one reply.
class Speaker {
 public:
  Speaker(const Request& request, HttpConnection& connection) : request_(request), connection_(connection) {}
  virtual ~Speaker() = default;

  virtual void begin() {}
  virtual void say(const std::string& text) = 0;
  virtual void think(const std::string& text) = 0;
  virtual void call(const Calls& call, const std::string& id) = 0;
  virtual void end(Finish finish) = 0;

 protected:
  // Names the event after its `type`, if it has one.
  void send(const json::value& event, std::string_view newline = "\n");

  const Request& request_;
  HttpConnection& connection_;
};

struct Dialect {
  Format format;
  std::string_view path;  // The end of its URL.

  // Fills in `request` from its HTTP part and body. Throws BadInput for whatever the real API answers with 400.
  void (*read)(Request& request);
  std::unique_ptr<Speaker> (*speaker)(const Request& request, HttpConnection& connection);
  json::value (*error)(int status, std::string_view message);
};

extern const Dialect anthropic_dialect, chat_dialect, responses_dialect, gemini_dialect;

template <class Kind>
std::unique_ptr<Speaker> make_speaker(const Request& request, HttpConnection& connection) {
  return std::make_unique<Kind>(request, connection);
}

json::value openai_error(int status, std::string_view message);

// Throws BadInput unless `holds`.
void require(bool holds, std::string_view complaint);

// Of letters, digits, `_` and `-`.
bool is_name(std::string_view text, std::size_t longest = 64);

// Empty if it is absent.
std::string header(const Request& request, const std::string& name);
std::string bearer_key(const Request& request);

// These check the rules that all formats share, and add to `request`.
void add_tool(Request& request, std::string_view name, Peek schema);
void add_call(Request& request, std::string_view id, std::string_view name, Peek arguments);
void add_image(Request& request, std::string_view mime, std::string_view base64);
void add_image_url(Request& request, std::string_view url);

// A cache matches tokens, not messages, so a user's message is added piece by piece: the last may grow at its end.
void add_to_prompt(Request& request, Peek message);

// Takes only what real servers take: no invalid UTF-8 and no lone surrogates.
json::value parse_strictly(std::string_view text, std::string_view what);

// Ties reasoning to the model, the key, and the prompt as far as it has been read.
std::string binding(const Request& request);
std::string sign(std::string_view binding, std::string_view thought);

// A text as it streams: a few pieces of whole characters.
std::vector<std::string_view> pieces(std::string_view text);

}  // namespace tenon::test
