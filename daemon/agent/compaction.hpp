#pragma once

#include "daemon/agent/call_host.hpp"
#include "daemon/agent/services.hpp"

namespace tenon::agent {

class HandOver;

// Makes room in the window: has the model write a summary, and logs the compaction.
class Compactor {
 public:
  Compactor(session::Session& session, Choice& choice, const Services& services, const config::Config& config)
      : session_(session), choice_(choice), services_(services), config_(config) {}

  bool is_due() const;

  // False if that cannot help. Throws Cancelled or Error, with nothing discarded.
  // `overflowed`: the provider has refused the conversation as too long.
  net::Task<bool> compact(std::string focus, bool overflowed, CallRules rules);

 private:
  net::Task<std::string> summary(const HandOver& hand_over, std::string task, bool overflowed);
  net::Task<std::string> summary_in_parts(const HandOver& hand_over, std::string task);
  // Nothing if the request is too long.
  net::Task<std::optional<AssistantMessage>> ask(session::History& history);

  session::Session& session_;
  Choice& choice_;
  const Services& services_;
  const config::Config& config_;
};

}  // namespace tenon::agent
