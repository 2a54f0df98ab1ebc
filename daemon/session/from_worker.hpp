// How a worker thread reaches a session, which belongs to the loop. Both block.
#pragma once

#include "daemon/session/session.hpp"
#include "protocol/net/awaited.hpp"
#include "protocol/net/loop.hpp"

namespace tenon::session {

// Returns or throws what `work` does.
template <class Work>
auto on_loop(Work work) {
  return net::Awaited(net::post, std::move(work)).get();
}

// Nothing if no answer was given. Throws Cancelled.
std::optional<event::Answer> wait_for_answer(Session& session, event::Question question, const std::stop_token& stop);

}  // namespace tenon::session
