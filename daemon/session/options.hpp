// The settings that clients can change in a session.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/session/state.hpp"
#include "protocol/types/events.hpp"

namespace tenon::models {
class Models;
}

namespace tenon::session {

// Throws BadInput for an unknown option or value.
// A profile brings its mode, model and effort, where those are not asked for, and so does an agent its model and
// effort. `model` is the session's, by which an alias such as "haiku" is read.
std::vector<Setting> checked_settings(const std::map<std::string, std::string>& asked, models::Models& models,
                                      const config::Config& config, const Environment& environment,
                                      const std::string& model = "");

// What a new session starts with: what was asked for, and defaults for the rest. There may be no model yet.
std::vector<Setting> first_settings(std::map<std::string, std::string> asked, models::Models& models,
                                    const config::Config& config, const Environment& environment);

// The settings of a session with no turn yet that were left to the config, and that it now has another value for.
std::map<std::string, std::string> newer_defaults(const State& state, const config::Config& config);

// The one that a turn with these settings runs under. Empty for the config's own.
std::string profile_for(const State& state, const std::vector<Setting>& asked);

event::Options options_of(const State& state, models::Models& models, const config::Config& config,
                          const Environment& environment);

// Nothing where it is left to the model.
std::optional<providers::Effort> effort_of(const State& state);

}  // namespace tenon::session
