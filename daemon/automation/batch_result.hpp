#pragma once

#include "daemon/automation/unattended.hpp"

namespace tenon::automation {

// What came of an item, as `tenon batch` prints it. `changes` are those of its worktree, if it had one.
net::Task<json::object> result_of(const server::Parts& parts, SessionPtr session, TurnEnd end,
                                  std::optional<team::Worktree::Changes> changes);

}  // namespace tenon::automation
