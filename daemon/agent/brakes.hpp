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
      : session_(session),
        limits_(config.limits.value_or(config::Limits{})),
        unattended_(unattended),
        pace_(session.prompts.pace()) {}

  void count_compaction();
  void count_steer() { runaways_.forgive(); }

  // After each step that another follows. Returns why the turn must end, if it must.
  net::Task<std::optional<std::string>> check(const std::vector<Outcome>& outcomes);
  // The same before the first, for a turn that was paused when it was handed over.
  net::Task<std::optional<std::string>> resume();

 private:
  net::Task<std::optional<std::string>> pause(std::string why);
  std::optional<std::string> limit_reached() const;
  net::Task<bool> goes_on(const std::string& why);

  session::Session& session_;
  config::Limits limits_;
  bool unattended_;
  session::Pace& pace_;
  Runaways runaways_;
  int compacted_at_ = 0;
  int refills_ = 0;  // Compactions in a row, each soon after the one before.
};

}  // namespace tenon::agent
