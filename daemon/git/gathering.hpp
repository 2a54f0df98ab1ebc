// The facts that a command such as /commit gathers before the model's first reply, which saves it a round.
// On a worker. What looks at the work tree runs as the model's commands do.
#pragma once

#include "daemon/agent/call_host.hpp"

namespace tenon::git {

struct Gathering {
  session::Session& session;
  const agent::CallRules& rules;
  const std::string& argument;
  std::stop_token stop;
};

std::string test_results(const Gathering& here);
std::string facts_to_commit(const Gathering& here);
std::string facts_for_pull_request(const Gathering& here);
std::string facts_to_publish(const Gathering& here);

// By a sub-agent, which has not talked itself into the change, and leaves this conversation's cache as it is.
std::string review(const Gathering& here);

}  // namespace tenon::git
