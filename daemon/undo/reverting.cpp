// The part of History that alters changes and files.
#include <algorithm>

#include <fmt/format.h>

#include "daemon/undo/apply.hpp"
#include "daemon/undo/history.hpp"
#include "daemon/undo/rewind.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/workspace/commit.hpp"

namespace tenon::undo {
namespace {

using method::FileAction, method::IfConflict, method::IfUncertain;

std::vector<fs::path> paths_of(const fs::path& root, const std::vector<Change>& changes) {
  std::vector<fs::path> paths;
  paths.reserve(changes.size());
  for (const Change& change : changes) paths.push_back(root / change.path);
  return paths;
}

std::vector<method::FileRemark> remarks_of(const std::map<std::string, std::string>& reasons) {
  std::vector<method::FileRemark> remarks;
  remarks.reserve(reasons.size());
  for (const auto& [path, reason] : reasons) remarks.push_back({to_utf8(path), reason});
  return remarks;
}

bool names_a_file(const method::FileRemark& remark) { return !remark.path.empty(); }

method::RevertedFile shown(const Move& move) {
  const FileAction action = !move.to.exists()     ? FileAction::remove
                            : !move.from.exists() ? FileAction::create
                                                  : FileAction::change;
  return {to_utf8(move.path) + ((move.to.exists() ? move.to : move.from).is_folder() ? "/" : ""), action};
}

}  // namespace

int History::keep(const method::ChangeSelection& selection) {
  std::vector<Change> pending = candidates(selection, false);
  std::erase_if(pending, [](const Change& change) { return change.standing != Standing::pending; });
  Picked picked = pick(selection, std::move(pending), false);
  std::set<std::string> files;
  if (picked.changes.empty()) return 0;
  store_.transaction([&] {
    for (Change& change : picked.changes) {
      if (const auto review = picked.by_hunk.find(change.path); review != picked.by_hunk.end()) {
        const auto [kept, rest] = review->second.split(change, true);
        contents_.save(kept.after);
        if (rest.before != rest.after) ledger_.add(rest);
        change = kept;
      }
      change.standing = Standing::kept;
      ledger_.update(change);
      if (!change.before.is_folder() && !change.after.is_folder()) files.insert(change.path);
    }
  });
  return static_cast<int>(std::max<std::size_t>(files.size(), 1));
}

method::Revert::Result History::revert(const method::Revert& request, bool redo) {
  method::Revert::Result result{.cwd = to_utf8(subject_.root), .turn = request.turn};
  const bool whole = request.paths.empty() && request.ids.empty();
  const bool takes_later = request.andLater && request.turn && !redo;
  if (takes_later) result.turn.reset();
  Picked picked = pick(request,
                       takes_later                              ? in_force_from(request.turn.value_or(0))
                       : whole && !request.all && !request.turn ? latest(redo, result.turn)
                                                                : candidates(request, redo),
                       redo);
  std::set<Seq> turns;
  for (const Change& change : picked.changes) turns.insert(change.turn);
  if (turns.size() == 1) result.turn = *turns.begin();
  if (result.turn && !request.turn) turns.insert(result.turn.value_or(0));
  result.found = !turns.empty();
  if (!redo && request.ids.empty()) {
    const Seq last = uncovered_.empty() ? 0 : uncovered_.back().turn;
    const Seq first = request.all || !whole ? 0 : request.turn.value_or(turns.empty() ? last : *turns.begin());
    result.uncovered = uncovered(first, takes_later ? last : request.turn.value_or(last), request.paths);
  }
  if (!result.found && !request.paths.empty() && std::ranges::none_of(result.uncovered, names_a_file)) {
    throw NotFound(fmt::format("there is nothing to {} in {}; `tenon diff{}` shows what there is",
                               redo ? "redo" : "undo", to_utf8(name_of_path(subject_.root, request.paths[0])),
                               redo ? " --undone" : ""));
  }
  if (!result.found) return result;

  const tools::FileLocks locks(paths_of(subject_.root, picked.changes));
  const IfUncertain if_uncertain = request.uncertain.value_or(IfUncertain::stop);
  Rewind rewind(contents_, subject_.root, request.conflicts.value_or(IfConflict::stop));
  std::map<std::string, std::string> uncertain;
  std::vector<Change> staying;
  for (const Change& change : picked.changes) {
    Change staying_part = change, part = change;
    const auto review = picked.by_hunk.find(change.path);
    if (review != picked.by_hunk.end()) std::tie(staying_part, part) = review->second.split(change, false);
    if (part.before == part.after) continue;
    if (change.doubt != Doubt::none) uncertain.emplace(subject_.root / change.path, reason_for(change.doubt));
    if (change.doubt != Doubt::none && if_uncertain == IfUncertain::leave) {
      if (review == picked.by_hunk.end()) staying.emplace_back(change).standing = Standing::disowned;
      continue;
    }
    if (review != picked.by_hunk.end()) staying.push_back(std::move(staying_part));
    rewind.revert(part, redo ? Standing::pending : Standing::undone);
  }
  for (auto& [name, review] : picked.by_hunk) {
    const std::string path = subject_.root / name;
    if (rewind.conflicts().contains(path) || (uncertain.contains(path) && if_uncertain == IfUncertain::leave)) continue;
    if (rewind.version_of(name) != review.without_chosen()) {
      throw Error(
          fmt::format("that hunk of {} cannot be parted from the rest. Name the file or a turn instead.", name));
    }
  }

  const std::vector<Move> moves = rewind.finish(subject_.umask, whole);
  for (const Move& move : moves) result.files.push_back(shown(move));
  result.conflicts = remarks_of(rewind.conflicts());
  result.uncertain = remarks_of(uncertain);
  result.stopped = rewind.blocked() || (!uncertain.empty() && if_uncertain == IfUncertain::stop);
  if (result.stopped || request.dryRun) return result;

  for (const Change& change : staying) contents_.save(change.after);
  carry_out(rewind, moves, [&] {
    for (const Change& change : staying) ledger_.update(change);
    if (!whole || redo) return;
    for (const Seq turn : turns) ledger_.own_up(turn);
  });
  for (Outcome& outcome : outcomes) {
    const auto review = picked.by_hunk.find(name_of_path(subject_.root, outcome.move.path));
    if (review != picked.by_hunk.end()) outcome.lines = review->second.chosen_lines();
  }
  result.applied = true;
  return result;
}

void History::restore(const std::vector<Seq>& left, const std::vector<Seq>& entered) {
  std::vector<Change> changes;
  for (const bool leaving : {true, false}) {
    for (const Seq turn : leaving ? left : entered)
      candidates({.turn = turn}, false);  // It must not have been dropped.
    std::ranges::copy_if(changes_, std::back_inserter(changes), [&](const Change& change) {
      return std::ranges::count(leaving ? left : entered, change.turn) != 0 &&
             (leaving ? change.standing <= Standing::kept : change.standing == Standing::parked);
    });
  }
  if (changes.empty()) return;

  const tools::FileLocks locks(paths_of(subject_.root, changes));
  Rewind rewind(contents_, subject_.root, IfConflict::stop);
  std::map<std::string, std::string> uncertain;
  for (const Change& change : changes) {
    if (change.doubt != Doubt::none) uncertain.emplace(subject_.root / change.path, reason_for(change.doubt));
    rewind.revert(change, change.in_force() ? Standing::parked : Standing::pending);
  }
  const std::vector<Move> moves = rewind.finish(subject_.umask, true);
  if (rewind.blocked() || !uncertain.empty()) {
    const method::Revert::Result obstacles{
        .cwd = subject_.root, .conflicts = remarks_of(rewind.conflicts()), .uncertain = remarks_of(uncertain)};
    throw Error(
        fmt::format("the files cannot be restored, so nothing was changed.\n{}Settle that with `tenon undo`, or "
                    "leave the files as they are.",
                    obstacles_text(obstacles)));
  }
  carry_out(rewind, moves, [&] {
    for (const Seq turn : left) ledger_.own_up(turn);
  });
}

void History::carry_out(Rewind& rewind, const std::vector<Move>& moves, const std::function<void()>& also) {
  store_.transaction([&] { rewind.save_contents(); });
  projects_.write(moves, [&] {
    apply(store_, moves, [&] {
      also();
      rewind.enter(ledger_);
    });
  });
  for (const Move& move : moves) outcomes.push_back({move});
  tools::buffers().files_changed();
}

}  // namespace tenon::undo
