#pragma once

#include "daemon/agent/call_host.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

// Runs a reply's calls, as the session's mode allows, and logs their results in call order. Neighbours that only read
// run side by side. Returns the folders of the files that they read or wrote. After an interrupt it throws Cancelled,
// leaving open the calls that never started.
net::Task<std::set<fs::path>> run_calls(session::Session& session, const std::vector<ToolCall>& calls, CallRules rules);

}  // namespace tenon::agent
