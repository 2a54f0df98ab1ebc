#include "daemon/undo/rewind.hpp"

#include <ranges>

#include "protocol/types/paths.hpp"
#include "storage/store.hpp"
#include "tools/files/buffers.hpp"

namespace tenon::undo {

using method::IfConflict;

Move& Rewind::move_of(const fs::path& path) {
  const auto [each, is_new] = moves_.try_emplace(path);
  if (is_new) {
    const Version found = contents_.found_at(path);
    each->second = {path, found, found};
  }
  return each->second;
}

const Version& Rewind::version_of(const std::string& name) { return move_of(root_ / name).to; }

void Rewind::block(const fs::path& path, const std::string& why) {
  conflicts_.try_emplace(path, why);
  blocked_ = true;
}

void Rewind::revert(const Change& change, Standing next) {
  Move& move = move_of(root_ / change.path);
  auto [version, conflict] = contents_.reverted(change, move.to, if_conflict_ == IfConflict::overwrite);
  if (conflict.empty() && version != move.to && tools::buffers().find(move.path)) {
    conflict = "it has unsaved changes in an editor";
    if (if_conflict_ == IfConflict::keep) version = move.to;
  }
  move.sharing = move.from == move.to || move.sharing == change.sharing ? change.sharing : 0;
  if (!conflict.empty()) {
    conflicts_.try_emplace(move.path, std::move(conflict));
    blocked_ |= if_conflict_ == IfConflict::stop || (if_conflict_ == IfConflict::overwrite && !move.to.known());
  }
  // It holds what really happens, so that reverting it in turn is exact.
  Change done{change.id, 0, change.turn, change.path, move.to, version, Doubt::none, next};
  done.sharing = change.sharing;
  if (version == move.to) {
    done.before = change.after;
    done.after = change.before;
    done.idle = !done.in_force();
  }
  reverted_.push_back(std::move(done));
  move.to = std::move(version);
}

bool Rewind::stays_filled(const fs::path& folder) const {
  for (auto each = moves_.upper_bound(folder); each != moves_.end() && is_inside(each->first, folder); ++each) {
    if (each->second.to.exists()) return true;
  }
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; each != end; each.increment(error)) {
    if (!moves_.contains(each->path())) return true;
  }
  return static_cast<bool>(error);
}

std::vector<Move> Rewind::finish(mode_t umask, bool whole) {
  for (auto& [path, move] : moves_ | std::views::reverse) {
    if (!move.from.is_folder() || move.to.is_folder() || !stays_filled(path)) continue;
    if (move.to.exists()) block(path, "it is a folder that holds other files now");
    move.to = move.from;
    if (!whole) std::erase_if(reverted_, [&](const Change& change) { return root_ / change.path == path; });
  }
  // A folder that is added here comes before its files in the map, and so has its own turn.
  for (auto each = moves_.end(); each != moves_.begin();) {
    const Move& move = (--each)->second;
    if (!move.to.exists() || move.from.exists() || !move.path.has_relative_path()) continue;
    Move& folder = move_of(move.path.parent_path());
    if (!folder.to.exists()) {
      const Change& last = reverted_.back();
      const Change lost{
          .turn = last.turn, .path = name_of_path(root_, folder.path), .before = {S_IFDIR | (0777 & ~umask)}};
      revert(lost, last.standing);
    }
    if (!folder.to.is_folder()) block(folder.path, "it is no longer a folder");
  }

  std::vector<Move> moves;
  for (const auto& [path, move] : moves_) {
    if (move.from == move.to) continue;
    contents_.of(move.to, path.native());
    moves.push_back(move);
  }
  return moves;
}

void Rewind::save_contents() {
  for (const Change& change : reverted_) {
    contents_.save(change.before);
    contents_.save(change.after);
  }
}

void Rewind::enter(Ledger& ledger) const {
  const std::int64_t now = storage::now();
  for (const Change& change : reverted_) ledger.remove(change.id);
  for (Change change : reverted_) {
    change.id = 0;
    change.time = now;
    ledger.add(change);
  }
}

}  // namespace tenon::undo
