#pragma once

#include "daemon/config/config.hpp"
#include "protocol/net/async.hpp"
#include "protocol/types/events.hpp"

namespace tenon::models {

// On whose behalf a model is looked for. It outlives the call that it is passed to.
struct Caller {
  const Environment& environment;
  const config::Config& config;
  std::stop_token stop;
  std::function<void(std::string)> notify = [](const std::string&) {};
  std::function<net::Task<bool>(event::Confirmation)> confirm;  // Empty where nobody can be asked.
  fs::path project;                                             // The session's folder, if there is a session.
};

}  // namespace tenon::models
