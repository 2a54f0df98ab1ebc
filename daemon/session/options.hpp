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
Setting checked_setting(const std::string& option, const std::string& value, models::Models& models,
                        const config::Config& config, const Environment& environment);
std::vector<Setting> checked_settings(const std::map<std::string, std::string>& asked, models::Models& models,
                                      const config::Config& config, const Environment& environment);

// What a new session starts with: what was asked for, and defaults for the rest. There may be no model yet.
std::vector<Setting> first_settings(std::map<std::string, std::string> asked, models::Models& models,
                                    const config::Config& config, const Environment& environment);

event::Options options_of(const State& state, models::Models& models, const config::Config& config,
                          const Environment& environment);

// Nothing where it is left to the model.
std::optional<providers::Effort> effort_of(const State& state);

}  // namespace tenon::session
