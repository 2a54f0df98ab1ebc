#include "daemon/undo/edit_witness.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "storage/store.hpp"
#include "tools/files/buffers.hpp"

namespace tenon::undo {

EditWitness::EditWitness(Store& store, Projects& projects, const Tell& tell, tools::Workspace& workspace,
                         const Owner& owner, const config::Undo& settings)
    : store_(store), projects_(projects), tell_(tell), workspace_(workspace), owner_(owner), coverage_(settings) {
  workspace.witness = this;
}

void EditWitness::add_folders(const fs::path& folder, std::vector<Move>& moves) const {
  if (std::error_code error;
      fs::exists(folder, error) || error || std::ranges::count(moves, folder, &Move::path) != 0) {
    return;
  }
  add_folders(folder.parent_path(), moves);
  moves.push_back({folder, {}, {S_IFDIR | (0777 & ~workspace_.options().umask)}});
}

std::vector<std::int64_t> EditWitness::enter(std::span<const tools::FileChange> changes, std::vector<Move>& moves) {
  const auto size_of = [](const std::optional<std::string>& bytes) { return bytes ? std::ssize(*bytes) : 0; };

  std::int64_t bytes = 0;
  for (const tools::FileChange& change : changes) bytes += size_of(change.before) + size_of(change.after);
  const bool fits = store_.make_room(bytes, coverage_.cap);
  const auto keep = [&](const Version& version, const std::optional<std::string>& content) {
    if (!content) return Gap::none;
    if (std::ssize(*content) > coverage_.max_file) return Gap::too_large;
    if (store_.keys.are_in(*content)) return Gap::secret;
    if (!fits) return Gap::full;
    store_.put(version.hash, *content);
    return Gap::none;
  };

  Ledger ledger(store_, owner_.session);
  std::vector<std::int64_t> ids;
  for (Move& move : moves) {
    const std::string name = name_of_path(workspace_.options().root, move.path);
    Gap gap = coverage_.gap_for(name, move.to.is_folder());
    if (const auto change = std::ranges::find(changes, move.path, &tools::FileChange::path);
        change != changes.end() && gap == Gap::none) {
      gap = keep(move.from, change->before);
      if (const Gap later = gap == Gap::none ? keep(move.to, change->after) : gap; later != Gap::none) {
        move.to = Version::unknown(later);
        if (!change->before) gap = later;
      }
      if (warning_.empty()) warning_ = warning_for(name, gap);
    }
    if (gap == Gap::none) {
      ids.push_back(ledger.add(Change{.turn = owner_.turn,
                                      .path = name,
                                      .before = move.from,
                                      .after = move.to,
                                      .time = storage::now(),
                                      .sharing = move.sharing}));
    } else {
      ledger.add(Uncovered{owner_.turn, name, gap, true, !move.to.exists()});
      move.from = move.to = Version::unknown(gap);
    }
  }
  return ids;
}

void EditWitness::note_unsaved(const ToolResult& result) {
  for (const FileDiff& diff : result.diffs) {
    if (!tools::buffers().find(diff.path)) continue;
    const std::string name = name_of_path(workspace_.options().root, diff.path);
    Ledger(store_, owner_.session).add(Uncovered{owner_.turn, name, Gap::unsaved, true});
  }
}

void EditWitness::attend(std::span<const tools::FileChange> changes, const std::function<void()>& make) {
  std::vector<Move> moves;
  for (const tools::FileChange& change : changes) {
    if (change.before == change.after) continue;
    if (!change.before) add_folders(change.path.parent_path(), moves);
    const Found found = look(change.path, -1);
    const mode_t mode =
        change.before ? found.version.mode : S_IFREG | change.mode.value_or(0666 & ~workspace_.options().umask);
    const auto version = [&](const std::optional<std::string>& bytes) {
      return bytes ? Version{mode, fingerprint(*bytes)} : Version();
    };
    moves.push_back({change.path, version(change.before), version(change.after), found.sharing});
  }
  if (moves.empty()) return make();

  std::vector<std::int64_t> ids;
  try {
    store_.transaction([&] { ids = enter(changes, moves); });
  } catch (const Error& error) {
    // A full disk or a damaged store must not stop the work that may mend it.
    tell_(owner_.session, fmt::format("Undo cannot take back this edit: {}", error.what()));
    return make();
  }
  try {
    projects_.write(moves, make);
  } catch (...) {
    for (const std::int64_t id : ids) Ledger(store_, owner_.session).remove(id);
    throw;
  }
  tell_(owner_.session, warning_);
}

}  // namespace tenon::undo
