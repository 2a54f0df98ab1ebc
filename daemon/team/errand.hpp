#pragma once

#include "daemon/agent/call_host.hpp"
#include "daemon/config/config.hpp"

namespace tenon::agent {
class Agent;
}
namespace tenon::session {
class Sessions;
}

namespace tenon::team {

using SessionPtr = std::shared_ptr<session::Session>;

// The parts of the daemon that sub-agents need. They are set once, before any turn.
struct Staff {
  session::Sessions* sessions = nullptr;
  agent::Agent* agent = nullptr;
};
inline Staff staff;

// Work that a session has handed to others. It is made on the loop, used on workers, and may outlive its turn.
class Errand {
 public:
  // `card` is the call that shows its progress. Empty for none.
  static std::shared_ptr<Errand> start(session::Session& session, const agent::CallRules& rules, std::string card);

  const SessionPtr session;
  const std::shared_ptr<const session::Origin> origin;
  config::Config config;
  const std::shared_ptr<const extensions::Catalogue> catalogue;
  const agent::CallRules rules;
  const std::string card;
  std::vector<Content> attachments;  // For each new sub-agent.

  std::stop_token stop() const { return stop_->get_token(); }
  void check_stop() const;  // Throws Cancelled.
  void heed_halt() const;   // Throws Error if a hook has asked for the turn's end.

  // From any thread.
  void show(std::string line) const;
  // Runs a call of tenon's own in `target`, under its permissions and hooks, and shows it to its clients. It is in
  // no log. Blocks.
  ToolResult call(session::Session& target, ToolCall call, const tools::Call& prepared) const;

 private:
  Errand(SessionPtr session, const agent::CallRules& rules, std::string card);
  ~Errand();

  hooks::TurnHooks* hooks_in(session::Session& target) const;  // On the loop.

  std::unique_ptr<hooks::TurnHooks> hooks_;
  mutable std::map<std::string, std::unique_ptr<hooks::TurnHooks>> childrens_hooks_;  // By session.
  std::list<std::stop_source>::iterator stop_;
  std::stop_callback<std::function<void()>> interrupt_;
};

// Runs `work` for each number below `count`, each on a worker. When all have ended it throws what the first threw.
void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace tenon::team
