#pragma once

#include "daemon/models/models.hpp"
#include "daemon/session/session.hpp"
#include "providers/errors.hpp"

namespace tenon::agent {

struct CoolDown {
  std::chrono::steady_clock::time_point until;
  std::set<std::string> models;  // Those that were busy. With none, the account as a whole failed.
};

// The accounts that are passed over for now. Shared by all sessions.
using CoolDowns = std::map<std::string, CoolDown>;

// Changes with the address, the key, the tool mode, or anything else that earlier reasoning is tied to.
std::string account_of(const providers::Model& model);

// Which model a turn talks to: the session's, or while that one cannot answer, the next on the failover list.
class Choice {
 public:
  struct Sources {
    models::Models& models;
    CoolDowns& cool_downs;
    const config::Config& config;
  };

  // The session takes the prompt's origin if it has none, or if its own lacks the model's key.
  Choice(session::Session& session, const session::Prompt& prompt, Sources sources)
      : session_(session), prompt_(prompt), sources_(sources) {}

  // Before each request: follows the session's options.
  net::Task<> update();

  const providers::Model& model() const { return ready_.model; }
  const Environment& environment() const { return origin_->environment; }

  // Empty unless tenon started the model's server, and that has died.
  std::string last_words() const { return ready_.last_words ? ready_.last_words() : ""; }

  // The key was refused. True if it came from a program, which the next update asks again.
  bool renew_key();

  bool has_fallback() const { return next_fallback_ < sources_.config.failover.size(); }
  bool is_on_fallback() const { return own_.has_value(); }
  // Lets the model's account cool down, and takes the next model that can be had, or after the last one the session's
  // own again. False if that changes nothing.
  net::Task<bool> fail_over(const providers::ProviderError& error);

 private:
  models::Caller caller(const session::Origin& origin) const;
  net::Task<> resolve_own();
  net::Task<bool> take_fallback();
  const CoolDown* cool_down_of(const providers::Model& model) const;
  void adopt(models::Ready ready);

  session::Session& session_;
  const session::Prompt& prompt_;
  Sources sources_;
  std::shared_ptr<const session::Origin> origin_;
  std::map<std::string, std::string> settings_;  // As they were when the model was chosen.
  models::Ready ready_;
  std::optional<models::Ready> own_;  // While ready_ is a fallback.
  std::size_t next_fallback_ = 0;
};

}  // namespace tenon::agent
