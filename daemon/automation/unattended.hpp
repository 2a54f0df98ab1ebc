// What schedules and batches share: a session that nobody sits at, from its rights to its end.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/team/worktree.hpp"
#include "protocol/net/async.hpp"

namespace tenon::automation {

using SessionPtr = std::shared_ptr<session::Session>;
using OriginPtr = std::shared_ptr<const session::Origin>;
using Settings = std::map<std::string, std::string>;

inline std::string setting_in(const Settings& settings, const std::string& name) {
  return settings.contains(name) ? settings.at(name) : "";
}

// Checks what was asked for, and adds the model. A mode that was not asked for is never wider than `ask`, whatever the
// user's settings say. "worktree" is passed through. Throws Error.
net::Task<Settings> named_settings(const server::Parts& parts, Settings asked, fs::path cwd, OriginPtr origin,
                                   std::stop_token stop);

// The variables that may be stored, with the one that names the model's address. Throws BadInput for an address that
// holds a password.
Environment plain_part(const Environment& environment, const std::string& model_address);

// The same of an origin. Also throws BadInput if with those alone the model could not be reached as it is now.
net::Task<session::Origin> lasting_origin(const server::Parts& parts, const session::Origin& origin, std::string model,
                                          const config::Config& config, std::stop_token stop);

SessionPtr open_session(const server::Parts& parts, const fs::path& cwd, const Settings& settings, OriginPtr origin);

session::Prompt prompt_of(std::string text, OriginPtr origin);

// Throws BadInput for a slash command that starts no turn.
void require_turn(const std::string& text);

// Whether it does more than read and search.
bool may_change(const ToolCall& call);

// The end of a prompt's turn, or why it had none.
class Ending : public std::enable_shared_from_this<Ending> {
 public:
  session::Sender sender();
  net::Task<TurnEnd> wait();

 private:
  net::Signal over_;
  TurnEnd end_;
};

// Submits the prompt, and gives its turn's end. `stop` interrupts the turn.
net::Task<TurnEnd> see_through(const server::Parts& parts, SessionPtr session, session::Prompt prompt,
                               std::stop_token stop);

// Unless it is in one already.
net::Task<> enter_worktree(const server::Parts& parts, SessionPtr session, fs::path project, OriginPtr origin);

// After its turn: ends its jobs, and removes its worktree if that is unchanged. Gives the worktree's changes, if it has
// been in one.
net::Task<std::optional<team::Worktree::Changes>> tidy_up(const server::Parts& parts, SessionPtr session,
                                                          fs::path project, OriginPtr origin);

// Frees what the daemon keeps for a next turn of a session that nobody holds.
void let_go(const server::Parts& parts, const std::string& session);

}  // namespace tenon::automation
