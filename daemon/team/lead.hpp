#pragma once

#include "daemon/agent/call_host.hpp"
#include "protocol/net/async.hpp"

namespace tenon::team {

// The start of a turn whose prompt is for sub-agents first, by a slash command or the setting `deep`. The model is told
// what came of it. Gives the turn's end if the model is not needed.
net::Task<std::optional<TurnEnd>> lead(session::Session& session, const session::Prompt& prompt,
                                       agent::CallRules rules);

// "off", "on" or "auto".
std::string deep_mode(const session::Session& session, const config::Config& config);

// Those of a session's settings that another takes over, when it carries the same work on in another folder.
std::vector<Setting> settings_to_carry(const session::Session& session);

// Whether a session or a sub-agent is at work in a folder. On the loop.
bool is_worked_in(const fs::path& folder);

// For a session that has had no turn.
net::Task<> move_into_worktree(std::shared_ptr<session::Session> session, const Home& home, config::Config config);

}  // namespace tenon::team
