#pragma once

#include "daemon/agent/call_host.hpp"
#include "daemon/agent/runaways.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

struct Acted {
  std::set<fs::path> folders;  // Of the files that were read or written.
  std::vector<Outcome> outcomes;
};

// Runs a reply's calls, as the session's mode allows, and logs their results in call order. Neighbours that only read
// run side by side. A message that steers the turn skips those that have not started. After an interrupt it throws
// Cancelled, and leaves those open.
net::Task<Acted> run_calls(session::Session& session, std::vector<ToolCall> calls, CallRules rules);

}  // namespace tenon::agent
