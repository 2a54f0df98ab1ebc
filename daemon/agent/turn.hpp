// What one turn works with. opening.hpp gets its message into the log, and loop.hpp goes on from there.
#pragma once

#include "daemon/agent/brakes.hpp"
#include "daemon/agent/briefing.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/agent/compaction.hpp"
#include "daemon/hooks/turn_hooks.hpp"

namespace tenon::agent {

// What a turn reads from disk before it starts.
struct Surroundings {
  config::Config config;
  Instructions instructions;
  std::shared_ptr<const extensions::Catalogue> catalogue;
};

struct Turn {
  Turn(session::Session& session, const session::Prompt& prompt, Surroundings surroundings, const Services& services);

  CallRules call_rules();
  Situation situation() const;
  void tell_options() const;
  void ask_for_schema() const;

  // Neither throws. Before the end, as its calls may have written a skill, a command or an agent.
  net::Task<> reread_extensions() const;
  // After the end or the refusal: takes back what was lent to it, and tells the clients what has changed.
  void settle() const;

  session::Session& session;
  const session::Prompt& prompt;
  const Services& services;
  config::Config config;
  hooks::TurnHooks hooks;
  Choice choice;
  Briefing briefing;
  Compactor compactor;
  Brakes brakes;
  std::optional<SavedPrompt> saved;  // If its message names one.
  bool has_called = false;
};

}  // namespace tenon::agent
