// A site's browser window. It is opened on need, and stays open between turns. For one worker at a time.
#pragma once

#include <map>

#include "daemon/browser/devtools.hpp"
#include "daemon/chat_page/site.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::chat_page {

// What only the user may deal with.
BOOST_DEFINE_ENUM_CLASS(Obstacle, sign_in, challenge, limit)

// What the page shows. All is empty while it is being replaced.
struct Sight {
  std::string url;
  std::optional<Obstacle> obstacle;
  bool has_input = false;
  std::size_t typed = 0;  // The ASCII letters and digits in the input.
  bool can_send = false;
  bool is_busy = false;
  std::int64_t replies = 0;
  std::string html;  // Of the last reply.

  std::string markdown;  // The same.
};
BOOST_DESCRIBE_STRUCT(Sight, (), (url, obstacle, has_input, typed, can_send, is_busy, replies, html))

// All throw browser::Gone if the window was closed, Error and Cancelled.
class Window {
 public:
  // Does nothing if it is open.
  void open(const browser::Launch& launch, const std::stop_token& stop);

  void go_to(const std::string& url, const std::stop_token& stop);
  void bring_to_front(const std::stop_token& stop);
  Sight look(const Site& site, const std::stop_token& stop);

  // In place of what the input holds. False if that takes no typing.
  bool type(const Site& site, std::string_view text, const std::stop_token& stop);
  void press_send(const Site& site, const std::stop_token& stop);
  void press_stop(const Site& site);  // Neither waits nor throws.

  // The id of the last reply at each address. Some sites have one address for all chats.
  std::map<std::string, std::string> last_replies;

 private:
  json::value call(std::string_view method, json::object params, const std::stop_token& stop);
  // Null while the page is being replaced.
  json::value act(const Site& site, std::string_view action, const std::stop_token& stop);

  std::unique_ptr<browser::DevTools> tools_;
  std::string tab_;
  tools::Runner converter_;
  std::string html_, markdown_;  // As last converted.
};

// "The page of browser/NAME ...", with the selector and the file in which to correct it.
Error page_changed(const Site& site, std::string_view key, std::string_view symptom);

}  // namespace tenon::chat_page
