#pragma once

#include "daemon/agent/runaways.hpp"
#include "daemon/config/config.hpp"
#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

// Pauses a turn that gets nowhere or has reached a limit, and lets the user say how it goes on.
class Brakes {
 public:
  Brakes(session::Session& session, const config::Config& config, bool unattended)
      : session_(session), limits_(config.limits.value_or(config::Limits{})), unattended_(unattended) {}

  void count_compaction();
  void count_steer() { runaways_.forgive(); }

  // After each step that another follows. Returns why the turn must end, if it must.
  net::Task<std::optional<std::string>> check(const std::vector<Outcome>& outcomes);

 private:
  std::optional<std::string> limit_reached() const;
  net::Task<bool> goes_on(const std::string& why);

  session::Session& session_;
  config::Limits limits_;
  bool unattended_;
  Runaways runaways_;
  int steps_ = 0;
  config::Limits allowed_{0, 0};  // What the user has let pass.
  int compacted_at_ = 0;
  int refills_ = 0;  // Compactions in a row, each soon after the one before.
};

}  // namespace tenon::agent
