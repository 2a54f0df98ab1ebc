#pragma once

#include "daemon/agent/choice.hpp"

namespace tenon::undo {
class Checkpoints;
}

namespace tenon::hooks {
class Stays;
}

namespace tenon::context {
class ClientContext;
}

namespace tenon::agent {

// What the turns of all sessions share.
struct Services {
  const Home& home;
  models::Models& models;
  net::HttpClient& http;
  undo::Checkpoints& checkpoints;
  context::ClientContext& context;
  hooks::Stays& stays;
  CoolDowns& cool_downs;
  // Called when all of a turn's state is in the log.
  std::function<net::Task<>(const session::Session&)> between_steps;
};

}  // namespace tenon::agent
