#pragma once

#include "daemon/session/sessions.hpp"
#include "protocol/types/home.hpp"

namespace tenon::net {
class HttpClient;
}

namespace tenon::agent {

// Works through the prompts of every session, each session at its own pace.
class Agent {
 public:
  Agent(const Home& home, session::Sessions& sessions, net::HttpClient& http)
      : home_(home), sessions_(sessions), http_(http) {}

  // The prompt's turn starts when those before it have ended.
  void submit(const std::shared_ptr<session::Session>& session, session::Prompt prompt);

 private:
  const Home& home_;
  session::Sessions& sessions_;
  net::HttpClient& http_;
};

}  // namespace tenon::agent
