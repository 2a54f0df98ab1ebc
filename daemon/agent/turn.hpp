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

struct Services {
  const Home& home;
  models::Models& models;
  net::HttpClient& http;
  undo::Checkpoints& checkpoints;
  context::ClientContext& context;
  hooks::Stays& stays;
  CoolDowns& cool_downs;
  std::function<net::Task<>(const session::Session&)>
      between_steps;  // Called when all of a turn's state is in the log.
};

// Takes a prompt from its acceptance or refusal to the end of its turn. Never throws.
net::Task<> take_turn(std::shared_ptr<session::Session> held, session::Prompt prompt, Services services);

// Goes on with a turn that another daemon has handed over. Never throws.
net::Task<> resume_turn(session::Session& session, session::Prompt prompt, Services services);

// True if a prompt with its idempotency key is in the log. Its sender has then been told which.
bool answer_if_repeated(session::Session& session, const session::Prompt& prompt);

}  // namespace tenon::agent
