#pragma once

#include "daemon/team/errand.hpp"
#include "daemon/team/worktree.hpp"

namespace tenon::team {

class Relay;

inline constexpr int max_depth = 2;

// What a new sub-agent is to be.
struct Role {
  std::string agent;
  std::string title;
  std::string model;  // Empty for the agent's own, or else the parent's.
  bool worktree = false;
  std::string leave;  // A wider mode that the user has given it.
};

struct Report {
  TurnEnd end;
  std::string reply;

  bool is_complete() const { return end.stop == Stop::end; }
  std::string text() const;  // With why it ended, unless that was well.
};

// Another session, while it works for an errand. All here blocks.
class Subagent {
 public:
  Subagent(std::shared_ptr<Errand> errand, const Role& role);
  Subagent(std::shared_ptr<Errand> errand, const std::string& id);  // One that there is.

  session::Session& session() const { return *session_; }
  const std::string& label() const { return label_; }
  const std::optional<Worktree>& worktree() const { return worktree_; }

  // Both throw Cancelled if the errand is stopped.
  Report work_on(std::string text, json::value schema = {});
  Report carry_out(session::Prompt prompt);

  ToolResult run_command(const std::string& command);

 private:
  void watch(const SessionPtr& session);  // On the loop.
  Report conclude(const Usage& before);   // On the loop.
  std::function<void()> interrupter() const;

  std::shared_ptr<Errand> errand_;
  session::Session* session_ = nullptr;  // The relay holds it.
  std::shared_ptr<void> relay_;
  std::string label_;
  std::optional<Worktree> worktree_;
};

// It enters the turn that is running. On the loop.
void send_message(const SessionPtr& to, const session::Session& from, std::string text, bool unattended);

}  // namespace tenon::team
