#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "protocol/types/conversation.hpp"
#include "storage/checkpointer.hpp"
#include "storage/database.hpp"
#include "storage/locks.hpp"

namespace tenon::storage {

// Microseconds since 1970.
std::int64_t now();

struct SessionRow {
  std::string id;
  std::string cwd;
  std::string title;    // Empty until the first prompt.
  std::string outcome;  // Of the last turn, were the daemon to die now: idle, done or failed.
  std::int64_t updated = 0;
  std::int64_t started = 0;  // The last turn.
  std::string last_line;
  std::string parent;  // Of a sub-agent.
};

// The entries from `first` to `last`, both included.
struct Span {
  Seq first = 1;
  Seq last = std::numeric_limits<Seq>::max();
};

// Sessions and their logs. When a call returns, its change survives the death of the process.
class Store {
 public:
  explicit Store(const fs::path& path);

  Database& database() { return database_; }

  void save(const SessionRow& session);
  std::optional<SessionRow> find(std::string_view id);
  // Newest first, from just before the time `before`. An empty `cwd` stands for every folder. Without sub-agents.
  std::vector<SessionRow> list(std::string_view cwd, std::int64_t before, std::int64_t limit);
  std::vector<SessionRow> children(std::string_view id);  // By the start of their last turn.
  void remove(std::string_view id);

  void append(std::string_view session, Seq seq, const Entry& entry);
  // For an entry from another log, whose cost was counted there.
  void copy(std::string_view session, Seq seq, const Entry& entry, std::int64_t time);

  using Visit = std::function<void(Seq, const Entry&)>;
  void read(std::string_view session, Span span, const Visit& visit);  // Of all branches.
  void read_line(std::string_view session, Seq from, const Visit& visit);
  // Newest first, from just before `before`, while `visit` returns true.
  void read_line_backwards(std::string_view session, Seq before, const std::function<bool(Seq, const Entry&)>& visit);
  Seq last(std::string_view session);  // 0 if it has no entry.
  // The chain of parents that ends at `tip`, oldest first.
  std::vector<Span> line(std::string_view session, Seq tip = Span().last);

  // The reply that is streaming, kept in pieces so that each byte is written once.
  void extend_draft(std::string_view session, std::string_view id, std::string_view reasoning, std::string_view text);
  AssistantMessage draft(std::string_view session);  // Its id is empty if there is none.
  void clear_draft(std::string_view session);

 private:
  Entry entry_in(const Rows& row, std::string_view session);

  Database database_;
  LastingLocks locks_;
  Checkpointer checkpointer_{database_};
};

}  // namespace tenon::storage
