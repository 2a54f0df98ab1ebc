// Finding and showing a session's changes. reverting.cpp has what alters them.
#include "daemon/undo/history.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/undo/apply.hpp"
#include "daemon/undo/rewind.hpp"
#include "protocol/types/text.hpp"

namespace tenon::undo {
namespace {

std::map<std::string, std::vector<Change>> by_file(const std::vector<Change>& changes) {
  std::map<std::string, std::vector<Change>> files;
  for (const Change& change : changes) files[change.path].push_back(change);
  return files;
}

// Of a folder that was made or removed along with one of these files.
bool goes_with(const Change& change, const std::set<std::string>& names) {
  if (change.before.is_folder() == change.after.is_folder()) return false;
  const auto inside = names.lower_bound(change.path + '/');
  return inside != names.end() && inside->starts_with(change.path + '/');
}

}  // namespace

History::History(Store& store, Projects& projects, Subject subject)
    : store_(store),
      projects_(projects),
      subject_(std::move(subject)),
      ledger_(store, subject_.session),
      contents_(store) {
  if (std::error_code error; !fs::is_directory(subject_.root, error)) {
    throw Error(fmt::format("this session's folder, {}, no longer exists. If it was renamed, run `tenon move` in it.",
                            subject_.root.native()));
  }
  projects.settle(subject_.root);
  operation_.emplace(store);
  roll_back(store);
  changes_ = ledger_.changes();
  uncovered_ = ledger_.uncovered();
  revive();
}

// An undo that found nothing to do, as after `git stash`, is void once the changes are back.
void History::revive() {
  std::map<std::int64_t, std::vector<Change>> undos;
  for (const Change& change : changes_) {
    if (change.standing == Standing::undone) undos[change.time].push_back(change);
  }
  for (const auto& [time, changes] : undos) {
    const auto is_back = [&](const auto& file) {
      return look_directly(subject_.root / file.first).version == file.second.back().before;
    };
    const auto had_content = [](const Change& change) { return !change.before.hash.empty(); };
    if (!std::ranges::all_of(changes, &Change::idle) || std::ranges::none_of(changes, had_content) ||
        !std::ranges::all_of(by_file(changes), is_back)) {
      continue;
    }
    Rewind rewind(contents_, subject_.root, method::IfConflict::keep);
    for (const Change& change : changes) rewind.revert(change, Standing::pending);
    store_.transaction([&] { rewind.enter(ledger_); });
    changes_ = ledger_.changes();
  }
}

bool History::is_named(const std::string& name, const std::vector<std::string>& paths) const {
  const std::string path = to_utf8(subject_.root / name);
  return std::ranges::any_of(paths, [&](const std::string& named) { return lies_in(path, named); });
}

std::vector<Change> History::candidates(const method::ChangeSelection& selection, bool undone) const {
  if (selection.turn && std::ranges::any_of(uncovered_, [&](const Uncovered& each) {
        return each.turn == selection.turn && each.gap == Gap::dropped;
      })) {
    throw Error(fmt::format("turn {} was dropped to stay within undo.max_mb", selection.turn.value_or(0)));
  }
  std::vector<Change> found = changes_;
  std::erase_if(found, [&](const Change& change) {
    if (selection.turn && change.turn != selection.turn) return true;
    if (undone) return change.standing != Standing::undone;
    return selection.turn ? !change.in_force() : change.standing != Standing::pending;
  });
  return found;
}

std::vector<Change> History::in_force_from(Seq turn) const {
  candidates({.turn = turn}, false);  // It must not have been dropped.
  std::vector<Change> found = changes_;
  std::erase_if(found, [&](const Change& change) { return change.turn < turn || !change.in_force(); });
  return found;
}

std::vector<Change> History::latest(bool undone, std::optional<Seq>& turn) const {
  if (undone) {
    std::vector<Change> found = candidates({}, true);
    const std::int64_t time = found.empty() ? 0 : found.front().time;
    std::erase_if(found, [&](const Change& change) { return change.time != time; });
    return found;
  }
  for (const Change& change : changes_) {
    if (change.standing <= Standing::kept) turn = std::max(turn.value_or(0), change.turn);
  }
  for (const Uncovered& each : uncovered_) {
    if (each.counts) turn = std::max(turn.value_or(0), each.turn);
  }
  return turn ? candidates({.turn = turn}, false) : std::vector<Change>();
}

History::Picked History::pick(const method::ChangeSelection& selection, std::vector<Change> from, bool undone) {
  if (selection.paths.empty() && selection.ids.empty()) return {std::move(from)};
  Picked picked;
  std::set<std::string> names, stale(selection.ids.begin(), selection.ids.end());
  for (const auto& [name, changes] : by_file(from)) {
    bool whole = is_named(name, selection.paths), some = false;
    const std::string prefix = FileReview::id_prefix(name);
    for (const std::string& id : selection.ids) {
      if (!id.starts_with(prefix)) continue;
      FileReview& review = picked.by_hunk.try_emplace(name, contents_, subject_.root, changes).first->second;
      if (id != review.id() && !review.choose(id)) continue;
      stale.erase(id);
      some = true;
      whole |= id == review.id() || review.all_chosen();
    }
    if (whole || !some) picked.by_hunk.erase(name);
    if (whole || some) names.insert(name);
  }
  if (!stale.empty()) {
    throw NotFound(
        fmt::format("no change has the id {} now, so nothing was done. `tenon diff{}` shows the current ones.",
                    summary(*stale.begin(), 40), undone ? " --undone" : ""));
  }
  // Without the other half of a move, neither name would be left.
  std::set<std::pair<Seq, std::string>> made;
  for (const Change& change : from) {
    if (names.contains(change.path) && !change.before.exists()) made.emplace(change.turn, change.after.hash);
  }
  for (const Change& change : from) {
    const std::string& hash = change.before.hash;
    if (!change.after.exists() && !hash.empty() && hash != fingerprint("") && made.contains({change.turn, hash})) {
      names.insert(change.path);
    }
  }
  std::erase_if(from, [&](const Change& change) { return !names.contains(change.path) && !goes_with(change, names); });
  picked.changes = std::move(from);
  return picked;
}

std::vector<method::FileRemark> History::uncovered(Seq first, Seq last, const std::vector<std::string>& paths) const {
  std::set<std::tuple<bool, std::string, Gap, bool>> gaps;  // The unexpected come first.
  for (const Uncovered& each : uncovered_) {
    if (each.turn < first || each.turn > last) continue;
    if (paths.empty() || each.path.empty() || is_named(each.path, paths)) {
      gaps.emplace(!is_unexpected(each.gap), each.path, each.gap, each.lost);
    }
  }
  std::vector<method::FileRemark> remarks;
  remarks.reserve(gaps.size());
  for (const auto& [expected, name, gap, lost] : gaps) {
    remarks.push_back({name.empty() ? "" : to_utf8(subject_.root / name),
                       reason_for(gap) + (lost ? "; it was deleted, and cannot be brought back" : "")});
  }
  return remarks;
}

method::ListChanges::Result History::list() {
  method::ListChanges::Result result{to_utf8(subject_.root)};
  std::map<Seq, method::ChangedTurn, std::greater<>> turns;
  std::set<std::tuple<Seq, Standing, std::string_view>> counted;
  for (const Change& change : changes_) {
    if (change.standing == Standing::parked || !counted.emplace(change.turn, change.standing, change.path).second) {
      continue;
    }
    method::ChangedTurn& turn = turns[change.turn];
    turn.turn = change.turn;
    ++(change.standing == Standing::pending ? turn.pending : change.in_force() ? turn.kept : turn.undone);
  }
  for (const auto& [seq, turn] : turns) result.turns.push_back(turn);
  if (!store_.exists()) return result;
  const Store::Access database = store_.open();
  for (auto rows = database->query("SELECT path, gap FROM files JOIN projects ON id = project"
                                   " WHERE root = ? AND gap != 0 ORDER BY gap = ?, path LIMIT 1000",
                                   subject_.root.native(), number_of(Gap::excluded));
       rows.next();) {
    result.skipped.push_back({to_utf8(subject_.root / rows.view(0)), reason_for(Gap(rows.integer(1)))});
  }
  return result;
}

method::ReviewChanges::Result History::review(const method::ReviewChanges& request,
                                              const std::function<void(const FileReview&)>& visit) {
  constexpr std::size_t most_bytes = std::size_t{8} << 20;
  method::ReviewChanges::Result result{to_utf8(subject_.root)};
  const std::vector<Change> changes = pick(request, candidates(request, request.undone), request.undone).changes;
  std::set<std::string> names;
  for (const Change& change : changes) names.insert(change.path);
  std::size_t bytes = 0;
  for (const auto& [name, its_changes] : by_file(changes)) {
    const auto is_implied = [&](const Change& change) {
      return goes_with(change, names) && change.before.exists() != change.after.exists();
    };
    if (std::ranges::all_of(its_changes, is_implied)) continue;
    Contents contents(store_);
    const FileReview file(contents, subject_.root, its_changes);
    if (!file.differs()) continue;
    if (visit) visit(file);
    for (const method::ChangedHunk& hunk :
         result.files.emplace_back(file.shown(request.undone, bytes < most_bytes)).hunks) {
      bytes += hunk.text.size();
    }
  }
  if (request.undone) return result;
  Seq first = std::numeric_limits<Seq>::max();
  for (const Change& change : changes) first = std::min(first, change.turn);
  for (const Uncovered& each : uncovered_) first = std::min(first, each.counts ? each.turn : first);
  if (!uncovered_.empty()) first = std::min(first, uncovered_.back().turn);
  result.uncovered = uncovered(request.turn.value_or(first), request.turn.value_or(INT64_MAX), request.paths);
  return result;
}

}  // namespace tenon::undo
