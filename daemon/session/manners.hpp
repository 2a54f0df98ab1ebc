// How a session's turns differ by who began it: the user, another session, a schedule or the gateway.
#pragma once

#include "daemon/session/session.hpp"

namespace tenon::session {

struct Manners {
  bool keeps_origin = true;     // Otherwise each prompt brings its own environment.
  bool asks_for_trust = true;   // Where the project's settings wait for it.
  bool sets_next_model = true;  // New sessions start with the model that it last used.
};

inline Manners manners_of(const Session& session) {
  if (const auto& parent = session.family.parent)
    return {.asks_for_trust = false, .sets_next_model = manners_of(*parent).sets_next_model};
  if (!session.state().setting("schedule").empty()) return {.asks_for_trust = false, .sets_next_model = false};
  // Its senders must not get the shell of a user who has joined it.
  if (!session.state().setting("gateway").empty()) return {.keeps_origin = false, .sets_next_model = false};
  return {};
}

}  // namespace tenon::session
