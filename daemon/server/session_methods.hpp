#pragma once

#include "daemon/agent/agent.hpp"
#include "daemon/server/router.hpp"

namespace tenon::server {

// ACP's session/* methods.
class SessionMethods {
 public:
  SessionMethods(Router& router, const Home& home, storage::Store& store, session::Sessions& sessions,
                 models::Models& models, agent::Agent& agent);

 private:
  void create(Peer& peer, const method::NewSession& params, const Reply& reply);
  void resume(Peer& peer, const method::ResumeSession& params, const Reply& reply);
  void load(Peer& peer, const method::LoadSession& params, const Reply& reply);
  void list(Peer& peer, const method::ListSessions& params, const Reply& reply);
  void prompt(Peer& peer, const method::Prompt& params, const Reply& reply);
  void typing(Peer& peer, const method::Typing& params, const Reply& reply);
  void cancel(Peer& peer, const method::Cancel& params, const Reply& reply);
  void close(Peer& peer, const method::CloseSession& params, const Reply& reply);
  void remove(Peer& peer, const method::DeleteSession& params, const Reply& reply);
  void set_option(Peer& peer, const method::SetOption& params, const Reply& reply);
  void set_mode(Peer& peer, const method::SetMode& params, const Reply& reply);

  event::Options change(Peer& peer, const method::SetOption& params);

  const Home& home_;
  storage::Store& store_;
  session::Sessions& sessions_;
  models::Models& models_;
  agent::Agent& agent_;
};

}  // namespace tenon::server
