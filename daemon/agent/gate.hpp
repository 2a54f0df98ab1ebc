#pragma once

#include "daemon/config/config.hpp"
#include "daemon/session/session.hpp"
#include "tools/tool.hpp"

namespace tenon::policy {
struct Policy;
}

namespace tenon::agent {

// What hooks have made of a call.
struct Advice {
  bool allows = false;                    // In place of the user, unless a rule, a secret or a guard is why it asks.
  std::optional<std::string> asks;        // Why the user must be asked.
  const tools::Call* original = nullptr;  // If they changed it: what holds that back holds this back too.
  bool is_covered = false;                // By the approval of its call, so that only a rule or a hook holds it back.
};

// Decides whether a call may run, and asks the user where policy says so.
// It is made on the loop, with the session's settings of that moment, and used on a worker.
class Gate {
 public:
  Gate(session::Session& session, const Home& home, const config::Config& config, bool unattended);

  // Sets the context's confinement. Throws Error with the refusal, in words for the model and the user, or Cancelled.
  void authorize(const ToolCall& call, const tools::Call& prepared, tools::Context& context,
                 const Advice& advice = {}) const;
  bool would_ask(const tools::Call& prepared, tools::Context& context, const Advice& advice) const;

  // Whether a file's content may reach the model with nobody asked, or under the approval of this call.
  // Its links are resolved.
  bool may_read(const fs::path& file) const;

  // For a program that runs unasked, and is no call's command. Null if there is no sandbox, or the mode has none.
  std::shared_ptr<const tools::Confinement> sandbox(tools::Context& context) const;
  // For what goes on after the call.
  std::shared_ptr<const policy::Policy> lasting_policy() const;
  // These two are as in tools::Host.
  std::string reading_rules() const;
  bool may_change(const fs::path& file) const;

 private:
  class Keeper;
  std::shared_ptr<Keeper> keeper_;
};

}  // namespace tenon::agent
