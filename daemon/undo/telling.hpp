// What the model and the clients hear of changes. On the loop.
#pragma once

#include "daemon/undo/history.hpp"

namespace tenon::session {
class Session;
class Sessions;
}  // namespace tenon::session

namespace tenon::undo {

Subject subject_of(const session::Session& session);

// Any thread may call what this returns.
Tell teller_for(session::Sessions& sessions);

void tell_of_outside_changes(session::Session& session, const std::set<std::string>& paths);

// Names files and lines, never their text, which may be secret.
void tell_of_revert(session::Session& session, const std::vector<Outcome>& outcomes, bool redo);

}  // namespace tenon::undo
