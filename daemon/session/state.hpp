#pragma once

#include <map>
#include <set>
#include <unordered_set>

#include "protocol/types/conversation.hpp"

namespace tenon::session {

// The start of the topic of a folder's instructions.
inline constexpr std::string_view rules_topic = "rules:";

// What a session's log adds up to. Loading a session and appending to it go through the same `apply`.
struct State {
  // Of an entry on another branch only that counts which belongs to the session as a whole, such as its settings.
  void apply(Seq seq, const Entry& entry, bool on_line = true);

  // Empty if it was never set.
  std::string setting(const std::string& name) const;
  std::string goal() const;

  // Corrects `text_bytes` after a part of the line has left the context.
  void recount(std::int64_t bytes);
  // About the size of the next request.
  std::int64_t tokens() const;

  struct Reply {
    Seq seq = 0;
    std::int64_t time = 0;
    std::string model;
    std::string asked_of;
    std::int64_t input = 0;       // The size of its prompt in tokens,
    std::int64_t text_bytes = 0;  // and in bytes.
  };

  struct Fork {
    std::string name;
    std::string first_line;
    int parent = 0;
    Seq from = 0;
    Seq tip = 0;
    int messages = 0;
    bool deleted = false;
  };

  // Of the whole session.
  Seq last = 0;
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> prompts;  // Message ids by idempotency key.
  std::unordered_set<std::string> call_ids;
  std::set<std::string> omitted;  // Message ids.
  std::int64_t replies = 0;
  Usage usage;
  std::map<int, Fork> branches{{1, {}}};
  int branch = 1;
  Seq branch_seq = 0;
  Seq effort_seq = 0;
  Seq folder_seq = 0;

  // Of its line.
  Prefix prefix;                             // Its model is empty before the first turn.
  std::map<std::string, std::string> notes;  // The last one on each topic, of those that the model still has.
  std::vector<Todo> todos;
  Seq own_todos_seq = 0;  // Where the user edited them, unless the model has since.
  std::string first_message;
  std::string first_message_id;
  std::optional<Compaction> compaction;
  Seq pruned_before = 0;  // Results before this entry are cut short.

  // The latest entry of each sort, or 0.
  Seq prefix_seq = 0;
  Seq turn_seq = 0;
  Seq media_seq = 0;
  Seq compaction_seq = 0;
  Seq rewrite_seq = 0;  // What changes the context other than at its end, and so needs a new prefix.
  Seq first_edit_seq = 0;

  std::int64_t text_bytes = 0;  // Of all that the model is sent, but for reasoning and media.
  Reply last_reply;

  bool in_turn = false;
  Usage turn_usage;
  std::vector<std::string> open_calls;  // Made, and without a result.
  std::optional<TurnEnd> last_end;

 private:
  void count(const UserMessage& message);
  void count(const AssistantMessage& message);
  void count(const Setting& setting);
  void count(const Branch& next);
  void count(const BranchLabel& label);
  void count(const Omission& omission);
  void count(const auto& /*other*/) {}

  void take(const Prefix& next);
  void take(const UserMessage& message);
  void take(const Note& note);
  void take(const AssistantMessage& message);
  void take(const ToolResult& result);
  void take(const TurnEnd& end);
  void take(const TodoList& list);
  void take(const Compaction& next);
  void take(const Branch& next);
  void take(const std::vector<Content>& content);
  void take(const auto& /*other*/) {}

  std::map<Seq, int> stretches_{{1, 1}};  // From each of these entries on, the log is that branch's.
};

inline Note goal_note(const std::string& goal) { return {"goal", "The session's goal: " + goal}; }

// Whether a note outlives a compaction, word for word.
bool is_lasting(std::string_view topic);

std::int64_t bytes_of(const Prefix& prefix);

}  // namespace tenon::session
