// What one session did to files. The changes in force are a stack, and so are those undone: undo and redo both revert
// changes from the top of one, and put what they did on the other.
#pragma once

#include <vector>

#include "daemon/undo/store.hpp"
#include "protocol/types/conversation.hpp"

namespace tenon::undo {

// These are stored by number.
enum class Standing : std::uint8_t {
  pending,
  kept,
  disowned,  // It was uncertain, and an undo left it alone.
  undone,
  parked,  // Undone by a move to another branch.
};

struct Change {
  bool in_force() const { return standing < Standing::undone; }

  std::int64_t id = 0;
  std::int64_t place = 0;  // In its stack. 0 is the top.
  Seq turn = 0;
  std::string path;
  Version before, after;  // Of an undone change: before and after the undo. `after` may be unknown.
  Doubt doubt = Doubt::none;
  Standing standing = Standing::pending;
  bool idle = false;         // Its undo found nothing to do, so neither will its redo.
  std::int64_t time = 0;     // One undo's changes share it.
  std::int64_t sharing = 0;  // Of a file with several names that was changed in place.
  bool by_command = false;
};

struct Uncovered {
  Seq turn = 0;
  std::string path;  // Empty for the whole turn.
  Gap gap = Gap::none;
  bool counts = false;  // As a change of its turn's that an undo has yet to own up to.
  bool lost = false;    // It was deleted.
};

class Ledger {
 public:
  Ledger(Store& store, std::string session) : store_(store), session_(std::move(session)) {}

  std::vector<Change> changes(Seq turn = 0) const;  // The top first. 0 is every turn.
  std::vector<Uncovered> uncovered() const;

  std::int64_t add(const Change& change);  // Returns its id.
  void update(const Change& change);       // One that changes nothing is removed.
  void remove(std::int64_t id);
  bool add(const Uncovered& uncovered);  // False if it is known.
  void own_up(Seq turn);
  // Of the files that the turn's commands have made since then, and with Doubt::split also of those they deleted.
  void cast_doubt(Seq turn, std::int64_t since, Doubt doubt);

  // When it last made a change that can be undone, or last undid one. 0 if there is none.
  std::int64_t latest(bool undone) const;

  // Joins a turn's changes of each file where nobody came in between.
  void tidy(Seq turn);

  // Whether the model has yet to hear that a file which it saw with one fingerprint has another. Now it has.
  bool is_news(const std::string& path, const std::string& seen, const std::string& now);

  void forget();

 private:
  Store& store_;
  std::string session_;
};

}  // namespace tenon::undo
