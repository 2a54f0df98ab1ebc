#pragma once

#include "daemon/agent/briefing.hpp"
#include "daemon/agent/choice.hpp"

namespace tenon::agent {

// The request did not fit the model's window.
struct Overflow : Error {
  using Error::Error;
};

// Says whom it was asked of, when it ended and what it cost.
void price(AssistantMessage& reply, const providers::Model& model);

// Gets a turn's replies: streams each to the session's clients and logs it.
class Replies {
 public:
  Replies(session::Session& session, Choice& choice, Briefing& briefing, net::HttpClient& http, int retries)
      : session_(session), choice_(choice), briefing_(briefing), http_(http), retries_(retries) {}

  // Repairs, retries and fails over where that can help. Throws Cancelled, Overflow, or Error with one sentence for the
  // user.
  net::Task<AssistantMessage> next();

 private:
  net::Task<> recover(providers::ProviderError error);
  void log(AssistantMessage& reply);
  void announce(const std::string& text);

  session::Session& session_;
  Choice& choice_;
  Briefing& briefing_;
  net::HttpClient& http_;
  int retries_;
  int failures_ = 0;
  std::set<providers::Fault> repaired_;
  bool warned_of_window_ = false;
};

}  // namespace tenon::agent
