#pragma once

#include "daemon/undo/contents.hpp"
#include "protocol/types/undo_methods.hpp"

namespace tenon::undo {

// Works out, without touching a file, what reverting some changes comes to.
class Rewind {
 public:
  Rewind(Contents& contents, fs::path root, method::IfConflict if_conflict)
      : contents_(contents), root_(std::move(root)), if_conflict_(if_conflict) {}

  // Each file's topmost change first. It will have the standing `next`.
  void revert(const Change& change, Standing next);
  const Version& version_of(const std::string& name);  // As planned so far.

  // Keeps the folders that will not be empty, and makes those that are missing. Returns what the files must go through.
  // With `whole`, a folder that stays counts as reverted all the same. Throws Error if a saved copy is lost.
  std::vector<Move> finish(mode_t umask, bool whole);

  const std::map<std::string, std::string>& conflicts() const { return conflicts_; }
  bool blocked() const { return blocked_; }  // By conflicts that are not to be, or cannot be, settled.

  void save_contents();
  void enter(Ledger& ledger) const;

 private:
  Move& move_of(const fs::path& path);
  bool stays_filled(const fs::path& folder) const;
  void block(const fs::path& path, const std::string& why);

  Contents& contents_;
  const fs::path root_;
  const method::IfConflict if_conflict_;
  std::map<fs::path, Move> moves_;
  std::vector<Change> reverted_;  // Each has the id of the change that it replaces.
  std::map<std::string, std::string> conflicts_;
  bool blocked_ = false;
};

}  // namespace tenon::undo
