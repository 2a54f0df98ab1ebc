#pragma once

#include "daemon/undo/file_review.hpp"
#include "daemon/undo/projects.hpp"

namespace tenon::undo {

class Rewind;

struct Subject {
  std::string session;
  fs::path root;
  mode_t umask = 022;
};

// What an undo or a redo did to one file.
struct Outcome {
  Move move;
  std::string lines;  // Empty unless only some hunks were taken.
};

// One request about a session's changes, on a worker. Other such requests wait until it is gone.
// All of these throw Error, with nothing changed.
class History {
 public:
  History(Store& store, Projects& projects, Subject subject);

  method::ListChanges::Result list();
  // Its hunks are for display. `visit` is given each of its files as it really is.
  method::ReviewChanges::Result review(const method::ReviewChanges& request,
                                       const std::function<void(const FileReview&)>& visit = {});
  int keep(const method::ChangeSelection& selection);
  method::Revert::Result revert(const method::Revert& request, bool redo);
  void restore(const std::vector<Seq>& left, const std::vector<Seq>& entered);

  std::vector<Outcome> outcomes;

 private:
  struct Picked {
    std::vector<Change> changes;
    std::map<std::string, FileReview> by_hunk;  // The files of which only some hunks are meant.
  };

  void revive();
  std::vector<Change> candidates(const method::ChangeSelection& selection, bool undone) const;
  std::vector<Change> in_force_from(Seq turn) const;
  std::vector<Change> latest(bool undone, std::optional<Seq>& turn) const;
  Picked pick(const method::ChangeSelection& selection, std::vector<Change> from, bool undone);
  bool is_named(const std::string& name, const std::vector<std::string>& paths) const;
  std::vector<method::FileRemark> uncovered(Seq first, Seq last, const std::vector<std::string>& paths) const;
  void carry_out(Rewind& rewind, const std::vector<Move>& moves, const std::function<void()>& also);

  Store& store_;
  Projects& projects_;
  const Subject subject_;
  std::optional<Store::Operation> operation_;
  Ledger ledger_;
  Contents contents_;
  std::vector<Change> changes_;
  std::vector<Uncovered> uncovered_;
};

}  // namespace tenon::undo
