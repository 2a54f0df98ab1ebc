#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <stop_token>
#include <string>

namespace tenon::session {

class Session;

// The topic of the notes that bring a sub-agent's words.
inline constexpr std::string_view report_topic = "report";

// A session's place among sub-agents.
struct Family {
  std::shared_ptr<Session> parent;
  std::list<std::stop_source> errands;  // The work that it has handed to others, and that is under way.
  bool is_watched = false;              // An errand of its parent's waits for it.
  bool paused = false;                  // The user holds it before its next request.
  std::function<void()> waiter;         // Its turn, while that waits for any of this to change.

  void stir() const {
    if (waiter) waiter();
  }
};

// The session that the user began: itself, or its oldest ancestor.
Session& root_of(Session& session);
int depth_of(const Session& session);

// The widest that a sub-agent may have now.
std::string mode_for_child(const Session& child);

// Its settings, as they bear on permissions. A sub-agent's are its parent's of the moment, and only its mode may
// differ.
std::map<std::string, std::string> rights_of(const Session& session);

}  // namespace tenon::session
