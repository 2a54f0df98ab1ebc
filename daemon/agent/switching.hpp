#pragma once

#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::undo {
class Checkpoints;
}

namespace tenon::agent {

// Logs the branch, for a caller that has claimed the session's prompts. `restore_files` first makes the files follow.
// Throws Error, with nothing changed.
net::Task<> take_branch(session::Session& session, Branch branch, bool restore_files, undo::Checkpoints& checkpoints);

}  // namespace tenon::agent
