#pragma once

#include "daemon/agent/choice.hpp"

namespace tenon::undo {
class Checkpoints;
}

namespace tenon::context {
class ClientContext;
}

namespace tenon::agent {

struct Services {
  const Home& home;
  models::Models& models;
  net::HttpClient& http;
  undo::Checkpoints& checkpoints;
  context::ClientContext& context;
  CoolDowns& cool_downs;
};

// Takes a prompt from its acceptance or refusal to the end of its turn. Never throws.
net::Task<> take_turn(session::Session& session, session::Prompt prompt, Services services);

}  // namespace tenon::agent
