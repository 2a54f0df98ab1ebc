// A mount can make a file read-only only once it exists. So a confined command that may write asks the daemon before
// it gives a file a name, through seccomp's user notifications.
#pragma once

#include <functional>

#include "protocol/types/fd.hpp"

namespace tenon::tools::guard {

// For this process and all that it starts. Returns the descriptor on which they ask. Throws Error.
Fd install();

// Answers one request. `may_make` gets paths as the command sees them, with links resolved.
void answer(const Fd& requests, const std::function<bool(const fs::path&)>& may_make);

}  // namespace tenon::tools::guard
