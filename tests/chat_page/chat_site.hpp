// The server behind chat.html. It keeps the chats, and lets a reply out a few bytes at a time.
#pragma once

#include <condition_variable>
#include <deque>

#include "../e2e/e2e.hpp"
#include "protocol/types/error.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {

class ChatSite {
 public:
  // In a reply, where it pauses until `release`.
  static constexpr char hold = '\1';

  struct State {
    std::deque<std::string> replies;  // To come.
    std::vector<std::vector<std::string>> chats;
    std::string wall;    // The page that is served in the chat's place.
    std::string error;   // The answer to any message.
    std::string go_to;   // Where the page is to go next.
    std::string unsent;  // Of the reply under way.
    std::size_t writing = 0;
    int thinking = 0;  // How often the page must still ask before that reply starts.
    int loading = 0;   // How often it must still ask before it gets the messages.
    int lagging = 0;   // And after that, before it learns that a reply is under way.
    bool has_one_address = false;
    int loads = 0;
    int stops = 0;
    std::string user_agent;
  };

  std::string url() const { return server_.port().url() + '/'; }

  template <class Use>
  auto with(Use use) {
    const std::scoped_lock lock(mutex_);
    return use(state_);
  }
  State state() {
    return with([](const State& state) { return state; });
  }

  void wait_until(const std::function<bool(const State&)>& test) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, patience, [&] { return test(state_); })) throw Error("the page never got there");
  }
  void wait_for_hold() {
    wait_until([](const State& state) { return state.unsent.starts_with(hold); });
  }
  void release() {
    with([](State& state) { state.unsent.erase(0, 1); });
  }

 private:
  static std::string answer(State& state, const HttpRequest& request) {
    if (request.method == "GET") {
      state.loads += request.target == "/favicon.ico" ? 0 : 1;
      state.user_agent = request.headers.at("user-agent");
      return state.wall.empty() ? read_file(TENON_SOURCE_DIR "/tests/chat_page/chat.html", 1 << 20).value_or("")
                                : state.wall;
    }
    auto chat = static_cast<std::size_t>(std::stol(request.target.substr(request.target.rfind('/') + 1)));
    json::object answer;
    if (request.target.starts_with("/stop")) {
      ++state.stops;
      state.unsent.clear();
    } else if (request.target.starts_with("/state")) {
      const std::string piece(
          head(state.unsent, std::min<std::size_t>(state.unsent.find(hold), state.thinking-- > 0 ? 0 : 24)));
      if (!piece.empty()) state.chats[state.writing].back() += piece;
      state.unsent.erase(0, piece.size());
      answer["messages"] = json::value_from(chat < state.chats.size() ? state.chats[chat] : std::vector<std::string>());
      answer["busy"] = chat == state.writing && !state.unsent.empty();
      if (state.loading > 0) answer["messages"].emplace_array();
      if (state.loading + state.lagging > 0) {
        answer["busy"] = false;
        --(state.loading > 0 ? state.loading : state.lagging);
      }
      answer["go_to"] = std::exchange(state.go_to, {});
    } else if (!state.error.empty() || state.replies.empty()) {
      answer["error"] = state.error;
    } else {
      chat = std::min(chat, state.chats.size());
      state.chats.resize(std::max(state.chats.size(), chat + 1));
      state.chats[chat].insert(state.chats[chat].end(), {request.body, ""});
      state.unsent = state.replies.front();
      state.replies.pop_front();
      state.thinking = 5;
      answer["chat"] = state.writing = chat;
      answer["has_one_address"] = state.has_one_address;
    }
    return serialize(answer);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_;
  HttpServer server_{[this](const HttpRequest& request, HttpConnection& connection) {
    std::unique_lock lock(mutex_);
    const std::string body = answer(state_, request);
    lock.unlock();
    changed_.notify_all();
    connection.start_response(200, {{"content-type", request.method == "GET" ? "text/html" : "application/json"}});
    connection.write_chunk(body);
    connection.end_response();
  }};
};

}  // namespace tenon::test
