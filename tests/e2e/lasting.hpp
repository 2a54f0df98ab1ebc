// What the tests of sessions that last share.
#pragma once

#include "e2e.hpp"
#include "protocol/types/error.hpp"

namespace tenon::test {

inline json::object with_options(const json::object& options) {
  json::object extra;
  extra["_meta"].emplace_object()["tenon"] = options;
  return extra;
}

inline Peek prompt(Client& client, std::string_view text, const json::object& options = {}) {
  json::object params = with_options(options);
  params["prompt"] = json::array(1, json::object{{"type", "text"}, {"text", text}});
  return client.call_on_session("session/prompt", params);
}

// The answer to a slash command, from a connection of its own.
inline std::string command(const Sandbox& box, const Client& client, const std::string& text) {
  const Outcome outcome = box.tenon({"run", "--resume", client.session(), text});
  return outcome.out + outcome.err;
}

inline std::vector<std::string> texts_of(Peek list, std::string_view member) {
  std::vector<std::string> texts;
  for (const json::value& item : list.items()) texts.emplace_back(Peek(item)[member].text());
  return texts;
}

// Waits until the queue is told to hold just these, and returns its messages.
inline Peek wait_for_queue(Client& client, const std::vector<std::string>& texts) {
  return client.wait_for("the queue", [&](Peek frame) {
    return frame["method"].text() == "_tenon/queue" && texts_of(frame["params"]["messages"], "text") == texts;
  })["params"]["messages"];
}

inline json::value window_of(int tokens) {
  return parse_json(
      fmt::format(R"({{"anthropic": {{"models": {{"claude-sonnet-5-6": {{"context": {}}}}}}}}})", tokens));
}

inline bool asks_for_summary(const Request& request) {
  return request.user_texts.back().find("write the summary") != std::string::npos;
}

}  // namespace tenon::test
