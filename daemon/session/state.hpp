#pragma once

#include <map>
#include <unordered_set>

#include "protocol/types/conversation.hpp"

namespace tenon::session {

// What a session's log adds up to. Loading a session and appending to it go through the same `apply`.
struct State {
  void apply(Seq seq, const Entry& entry);

  // Empty if it was never set.
  std::string setting(const std::string& name) const;

  Seq last = 0;
  std::optional<Prefix> prefix;
  Seq prefix_seq = 0;
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> notes;    // The last one on each topic.
  std::map<std::string, std::string> prompts;  // Message ids by idempotency key.
  std::unordered_set<std::string> call_ids;

  bool in_turn = false;
  Usage turn_usage;
  std::vector<std::string> open_calls;  // Made, and without a result.
  std::optional<TurnEnd> last_end;
};

}  // namespace tenon::session
