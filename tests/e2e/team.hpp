// What the tests of sub-agents share.
#pragma once

#include <algorithm>
#include <mutex>

#include "lasting.hpp"

namespace tenon::test {

inline Reply delegates(std::string_view prompt, json::object more = {}) {
  more["prompt"] = prompt;
  return calls("agent", more);
}

// Several sessions talk to one model. Each has a part of its own, known by words of the messages that it was sent.
class Cast {
 public:
  using Part = std::vector<Script>;

  // Of those whose cue a request holds, the last that was added plays.
  void add(std::string cue, const std::vector<Reply>& replies) {
    add_part(std::move(cue), {});
    for (const Reply& reply : replies) then(always(reply));
  }
  void then(Script step) {
    const std::scoped_lock lock(mutex_);
    parts_.back().second.push_back(std::move(step));
  }

  std::vector<Request> requests_of(std::string_view cue) const {
    std::vector<Request> all = model.requests();
    std::erase_if(all, [&](const Request& request) { return request.user_text().find(cue) == npos; });
    return all;
  }

 private:
  void add_part(std::string cue, Part part) {
    const std::scoped_lock lock(mutex_);
    parts_.emplace_back(std::move(cue), std::move(part));
  }

  Reply next(const Request& request) {
    const std::scoped_lock lock(mutex_);
    for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
      if (request.user_text().find(part->first) == npos || part->second.empty()) continue;
      Reply reply = part->second.front()(request);
      part->second.erase(part->second.begin());
      return reply;
    }
    ADD_FAILURE() << "nobody has a reply to: " << request.user_text();
    return fails(400, "no reply");
  }

  std::mutex mutex_;
  std::vector<std::pair<std::string, Part>> parts_;

 public:
  const ScriptedModel model{[this](const Request& request) { return next(request); }};
};

struct TeamTest : testing::Test {
  void set_mode(std::string_view mode) { box.configure({{"mode", mode}}); }

  // Of the sub-agent that was listed last.
  std::string last_id(const Client& client) const {
    const std::string list = command(box, client, "/subagents");
    return list.substr(list.rfind("- `") + 3, 8);
  }

  Cast cast;
  Sandbox box{cast.model, "bypass"};
};

}  // namespace tenon::test
