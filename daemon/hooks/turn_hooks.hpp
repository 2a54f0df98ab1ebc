#pragma once

#include <mutex>

#include "daemon/config/config.hpp"
#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::undo {
class Checkpoints;
}

namespace tenon::hooks {

class Stay;
class Stays;
struct Answer;
struct Event;

// The hooks of one turn, which are those of its settings. Where there are none, nothing here waits.
// What it awaits throws Cancelled, or Error where a hook has blocked.
class TurnHooks {
 public:
  // What hooks export goes into the config's variables.
  TurnHooks(session::Session& session, config::Config& config, Stays& stays, undo::Checkpoints& checkpoints);
  // For calls that may outlive that turn, with a copy of its settings.
  TurnHooks(const TurnHooks& turn, config::Config& config);
  // For calls that the turn makes in a sub-agent's session.
  TurnHooks(const TurnHooks& turn, session::Session& child);

  // Once the session's runner is equipped.
  net::Task<> start_session();
  net::Task<> admit(const UserMessage& message);
  void brief();  // Logs what those two have for the model.

  net::Task<> before_compaction(std::string focus);
  net::Task<> after_compaction(std::string summary);

  // Whether a hook wants more work before the turn ends. The model has then been told.
  net::Task<bool> objects_to_end(const AssistantMessage& reply);

  // Any thread. Throws Error if a hook of a call has asked for the turn's end.
  void heed_halt() const;

 private:
  friend class CallHooks;

  bool listens_for(std::string_view event) const;
  net::Task<Answer> fire(Event event);
  net::Task<> start_from(std::string source);
  void keep_context(std::string_view event, const Answer& answer);
  void halt(const std::string& why);

  session::Session& session_;
  config::Config& config_;
  Stays& stays_;
  undo::Checkpoints& checkpoints_;
  std::shared_ptr<Stay> stay_;  // Null if there are no hooks.
  int objections_ = 0;

  struct Halt {
    std::mutex mutex;
    std::optional<std::string> why;
  };
  std::shared_ptr<Halt> halt_ = std::make_shared<Halt>();  // Shared with the copies.
};

}  // namespace tenon::hooks
