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

  struct Reply {
    Seq seq = 0;
    std::int64_t time = 0;
    std::string model;
    std::string asked_of;
    std::int64_t input = 0;       // The size of its prompt in tokens,
    std::int64_t text_bytes = 0;  // and in bytes.
  };

  Seq last = 0;
  Prefix prefix;  // Its model is empty before the first turn.
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> notes;    // The last one on each topic.
  std::map<std::string, std::string> prompts;  // Message ids by idempotency key.
  std::unordered_set<std::string> call_ids;

  // The latest entry of each sort, or 0.
  Seq prefix_seq = 0;
  Seq turn_seq = 0;
  Seq effort_seq = 0;
  Seq media_seq = 0;

  Usage usage;
  std::int64_t text_bytes = 0;  // Of all that the model is sent, but for reasoning and media.
  Reply last_reply;

  bool in_turn = false;
  Usage turn_usage;
  std::vector<std::string> open_calls;  // Made, and without a result.
  std::optional<TurnEnd> last_end;

 private:
  void take(const Prefix& next);
  void take(const UserMessage& message);
  void take(const Note& note);
  void take(const AssistantMessage& message);
  void take(const ToolResult& result);
  void take(const Approval& /*approval*/) {}
  void take(const Setting& setting);
  void take(const TurnEnd& end);
  void take(const auto& /*other*/) {}
  void take(const std::vector<Content>& content);
};

}  // namespace tenon::session
