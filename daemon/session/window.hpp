// The part of a session's line that fills the model's window.
#pragma once

#include "daemon/session/state.hpp"
#include "storage/store.hpp"

namespace tenon::session {

// Visits its user messages, notes, replies and results as the model gets them: after a compaction the hand-over
// first, old results cut short, and without what was left out.
void read_window(storage::Store& store, std::string_view session, const State& state,
                 const storage::Store::Visit& visit);

// In tokens, for the model of the last request. 0 before the first.
std::int64_t window_of(const State& state);

// The size of an entry's text in a request.
std::int64_t bytes_of(const Entry& entry);

inline constexpr std::size_t pruned_result_size = 1'500;

}  // namespace tenon::session
