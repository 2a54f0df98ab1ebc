#pragma once

#include "daemon/session/session.hpp"
#include "daemon/undo/checkpoints.hpp"

namespace tenon::hooks {

// On a worker. Runs `hooks` as if they were a command of the turn, so that undo takes back what they change.
// The result's text tells the model which of the files that it knows have changed. Of those that are `just_written` it
// has the difference, and they count as seen.
ToolResult run_recorded(undo::Checkpoints& checkpoints, const undo::Source& source, const session::Session& session,
                        const std::vector<SeenFile>& just_written, const std::function<void()>& hooks);

}  // namespace tenon::hooks
