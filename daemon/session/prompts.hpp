#pragma once

#include <deque>
#include <memory>
#include <stop_token>

#include "daemon/session/client.hpp"
#include "protocol/types/json.hpp"

namespace tenon::session {

struct Prompt {
  UserMessage message;
  bool unattended = false;
  json::value output_schema;
  std::vector<Setting> settings;
  std::shared_ptr<const Origin> origin;
  std::weak_ptr<const Client> no_echo;  // Its sender, if that shows the message by itself.

  // Either `refused` is called, or `accepted` (the message is in the log) and in the end `ended`.
  std::function<void(const std::exception&)> refused;
  std::function<void(const std::string& message_id)> accepted;
  std::function<void(const TurnEnd&)> ended;
};

// A session's prompts: the one whose turn is running, and those that wait for it.
class Prompts {
 public:
  // True if nothing was being worked on, so that the caller must start that.
  [[nodiscard]] bool add(Prompt prompt);

  // Ends the running turn's claim, and starts the next. With nothing left, the session is idle.
  std::optional<Prompt> next();

  bool busy() const { return busy_; }
  std::stop_token stop_token() const { return stop_.get_token(); }

  void cancel(const std::string& message_id);
  void cancel_all();
  void when_idle(std::function<void()> callback);

 private:
  std::deque<Prompt> waiting_;
  std::string running_;  // Its message's id.
  bool busy_ = false;
  std::stop_source stop_;
  std::vector<std::function<void()>> on_idle_;
};

}  // namespace tenon::session
