#include "daemon/undo/baseline.hpp"

#include <algorithm>

#include "daemon/policy/secret_files.hpp"
#include "protocol/types/codec.hpp"
#include "storage/store.hpp"

namespace tenon::undo {
namespace {

using tools::Index;

constexpr std::size_t files_at_once = 256;
constexpr std::int64_t bytes_at_once = std::int64_t{1} << 20;
constexpr std::int64_t small_file = std::int64_t{256} << 10;
constexpr int most_gaps = 50;                     // That one command names.
constexpr std::int64_t report_delay = 2'000'000;  // The microseconds by which an editor may report a save late.

}  // namespace

Baseline::Baseline(Store& store, Setup setup, Tell tell)
    : store_(store), setup_(std::move(setup)), coverage_(setup_.settings), tell_(std::move(tell)), root_(setup_.root) {
  for (const std::string& folder : setup_.own_folders) {
    std::error_code error;
    own_folders_.push_back(name_of_path(root_, fs::weakly_canonical(folder, error)));
  }
}

Baseline::~Baseline() { store_.set_in_use(id_, false); }

bool Baseline::is_ours(std::string_view path) const {
  return std::ranges::any_of(own_folders_,
                             [&](const auto& folder) { return !folder.empty() && lies_in(path, folder); });
}

bool Baseline::load(Index& index) {
  Batch batch;
  if (!index.follow([&](const Index::Entry& entry) {
        if (!entry.ignored) batch.changes.emplace_hint(batch.changes.end(), entry.path, Index::Change{entry.stamp});
      })) {
    return false;
  }

  const Store::Access database = store_.open();
  const std::string setup = serialize(to_json(setup_));
  bool same_setup = false;
  database->run("INSERT OR IGNORE INTO projects VALUES (NULL, ?, '', '', 0)", setup_.root);
  if (auto rows = database->query("SELECT id, setup, running FROM projects WHERE root = ?", setup_.root); rows.next()) {
    id_ = rows.integer(0);
    same_setup = rows.view(1) == setup;
    running_ = rows.text(2);
  }
  database->run("UPDATE projects SET setup = ?, opened = ? WHERE id = ?", setup, storage::now(), id_);
  store_.set_in_use(id_, true);

  if (!running_.empty()) batch.window = {from_json<std::vector<Owner>>(parse_json(running_)), Doubt::crash};
  for (auto rows = database->query("SELECT path, stamp, gap, size FROM files WHERE project = ?", id_); rows.next();) {
    const auto listed = batch.changes.try_emplace(rows.text(0)).first;
    const tools::Stamp old{rows.integer(1)}, now = listed->second.stamp;
    size_ += rows.integer(3);
    listed->second = {.stamp = now, .existed = true, .touched = !old.same_as(now)};
    if (now.exists() && old.vouches_for(now) && rows.integer(2) == 0 && same_setup) batch.changes.erase(listed);
  }
  add(std::move(batch));
  return true;
}

void Baseline::add(Batch batch) {
  std::erase_if(batch.changes, [this](const auto& each) { return is_ours(each.first); });
  if (batch.changes.empty() && batch.known.empty() && batch.saved.empty() && batch.user.empty()) return;
  batches_.push_back(std::move(batch));
}

void Baseline::set_running(const std::vector<Owner>& owners) {
  std::string running = owners.empty() ? "" : serialize(to_json(owners));
  if (running == running_) return;
  store_.open()->run("UPDATE projects SET running = ? WHERE id = ?", running, id_);
  running_ = std::move(running);
}

void Baseline::work() {
  if (!behind()) return save_some();
  Batch& batch = batches_.front();
  if (progress_.start == 0) progress_.start = storage::now();
  if (!batch.saved.empty()) take_save(batch.saved);
  if (!batch.user.empty()) store_.open()->run("INSERT OR IGNORE INTO users VALUES (?, ?)", batch.user, setup_.root);
  store_.transaction([&] {
    for (const Move& move : batch.known) take_known(batch.window, move);
  });
  take_changes(batch);
  if (!batch.changes.empty()) return;
  if (progress_.entered) finish(batch.window);
  batches_.pop_front();
  progress_ = {};
}

void Baseline::finish(const Window& window) {
  const auto has_arrived = [this](const fs::path& name) { return progress_.arrived.contains(name); };
  for (const Owner& owner : window.owners) {
    Ledger ledger(store_, owner.session);
    if (std::ranges::any_of(progress_.lost, has_arrived)) ledger.cast_doubt(owner.turn, progress_.start, Doubt::split);
    // Builds delete ignored files all the time, so only the same command's files are suspect then.
    if (!progress_.lost.empty()) {
      ledger.cast_doubt(owner.turn, progress_.lost_unexpectedly ? 0 : progress_.start, Doubt::made_from_lost);
    }
    tell_(owner.session, progress_.warning);
  }
  last_owners_ = window.owners;
}

void Baseline::take_changes(Batch& batch) {
  if (batch.window.owners.empty()) {
    return store_.transaction([&] {
      for (; !batch.changes.empty(); batch.changes.erase(batch.changes.begin())) {
        const auto& [path, change] = *batch.changes.begin();
        if (change.ignored || !change.stamp.exists()) {
          set_row(path, {});
        } else {
          unsaved_[path] = change.stamp;
        }
      }
    });
  }
  if (!progress_.inodes) {
    std::set<std::int64_t>& inodes = progress_.inodes.emplace();
    for (const auto& [path, change] : batch.changes) {
      const auto row = change.existed && !change.was_ignored ? row_of(path) : std::nullopt;
      if (row && row->version.known() && !unsaved_.contains(path)) inodes.insert(row->inode);
    }
  }
  std::vector<std::pair<std::string, Found>> files;
  std::int64_t bytes = 0;
  for (const auto& [path, change] : batch.changes) {
    Found found;
    if (change.ignored && (change.was_ignored || !change.existed)) {
      found.version = Version::unknown(path == ".git" || path.ends_with("/.git") ? Gap::git : Gap::ignored);
    } else if (change.stamp.exists()) {
      found = read(path, coverage_.max_file);
    }
    bytes += std::ssize(found.bytes);
    files.emplace_back(path, std::move(found));
    if (files.size() == files_at_once || bytes >= bytes_at_once) break;
  }
  store_.transaction([&] {
    store_all(files);
    for (const auto& [path, found] : files) {
      const Index::Change change = batch.changes.extract(path).mapped();
      record(batch.window, path, change, found);
      set_row(path, change.ignored ? Found() : found);
    }
  });
}

void Baseline::record(const Window& window, const std::string& path, const Index::Change& change, const Found& found) {
  const std::optional<Row> row = change.was_ignored || unsaved_.contains(path) ? std::nullopt : row_of(path);
  Version before = row ? row->version : Version();
  if (!row && change.existed) {
    before = Version::unknown(!change.was_ignored     ? Gap::late
                              : found.version.known() ? Gap::ignored
                                                      : found.version.gap);
  }
  const Version& after = found.version;
  if (change.existed && change.ignored != change.was_ignored && after.is_folder()) {
    enter(window, Uncovered{0, path, Gap::ignored});  // Files may have come into it unseen.
  }
  if (before.known() && after.known() ? before == after : !change.touched) return;
  if (!before.known() || (!after.known() && before.hash.empty())) {
    const Gap gap = before.known() ? after.gap : before.gap;
    const bool lost = change.existed && !change.stamp.exists();
    if (lost) progress_.lost.insert(fs::path(path).filename());
    if (!change.existed) progress_.arrived.insert(fs::path(path).filename());
    progress_.lost_unexpectedly |= lost && is_unexpected(gap);
    return enter(window, Uncovered{0, path, gap, change.existed || is_unexpected(gap), lost});
  }

  Change made{.path = path,
              .before = before,
              .after = after.known() ? after : Version::unknown(after.gap),
              .doubt = window.doubt,
              .sharing = row && row->inode == found.inode ? found.sharing : 0};
  if (const auto& inodes = progress_.inodes; after.exists() && inodes && !inodes->contains(found.inode)) {
    const std::int64_t birth = birth_of(root_ / path);
    if (birth != 0 && birth < std::ranges::min(window.owners, {}, &Owner::since).since) {
      if (window.doubt == Doubt::crash && !row) return;  // It was there before, but had no row.
      made.doubt = Doubt::moved_in;
    }
  }
  if (made.doubt == Doubt::none && !found.stamp.same_as(change.stamp)) made.doubt = Doubt::late;
  enter(window, std::move(made));
}

void Baseline::enter(const Window& window, Change change) {
  change.time = storage::now();
  change.by_command = true;
  for (const Owner& owner : window.owners) {
    change.turn = owner.turn;
    Ledger(store_, owner.session).add(change);
    progress_.entered = true;
  }
}

void Baseline::enter(const Window& window, Uncovered uncovered) {
  const std::string warning = warning_for(uncovered.path, uncovered.gap);
  if (++progress_.gaps[is_unexpected(uncovered.gap) ? 1 : 0] > most_gaps) uncovered = {0, "", Gap::more};
  for (const Owner& owner : window.owners) {
    uncovered.turn = owner.turn;
    if (Ledger(store_, owner.session).add(uncovered) && progress_.warning.empty()) progress_.warning = warning;
    progress_.entered = true;
  }
}

void Baseline::take_known(const Window& window, const Move& move) {
  const std::string path = name_of_path(root_, move.path);
  if (path.starts_with('/') || is_ours(path)) return;
  // What it replaced may be the work of a command that is still running.
  if (const auto row = row_of(path);
      row && !unsaved_.contains(path) && row->version.known() && move.from.known() && row->version != move.from) {
    enter(window, Change{.path = path, .before = row->version, .after = move.from, .doubt = window.doubt});
  }
  Found found = look(move.path, -1);
  found.stamp = {};
  found.version = move.to;
  if (move.to.is_file() && policy::is_secret(move.path)) found.version = Version::unknown(Gap::secret);
  if (!found.version.hash.empty() && !store_.has(found.version.hash)) found.version = Version::unknown(Gap::late);
  set_row(path, found);
}

void Baseline::take_save(const std::string& path) {
  std::vector<std::pair<std::string, Found>> files{{path, read(path, coverage_.max_file)}};
  store_.transaction([&] {
    const Version& version = files[0].second.version;
    for (const Owner& owner : last_owners_) {
      store_.open()->run(
          "UPDATE changes SET doubt = ? WHERE session = ? AND turn = ? AND path = ? AND new_hash = ? AND time > ?",
          number_of(Doubt::saved), owner.session, owner.turn, path, version.hash, storage::now() - report_delay);
    }
    store_all(files);
    set_row(path, files[0].second);
  });
}

// A baseline may take half of the store. Large files stop at a quarter, so that they do not crowd out the sources.
void Baseline::save_some() {
  std::vector<std::pair<std::string, Found>> files;
  std::int64_t bytes = 0;
  for (const auto& [path, stamp] : unsaved_) {
    const std::int64_t size = size_ + bytes;
    const std::int64_t room = std::max(coverage_.cap / 4 - size, std::min(coverage_.cap / 2 - size, small_file));
    Found found = read(path, std::min(coverage_.max_file, room));
    if (found.version.gap == Gap::too_large && found.size <= coverage_.max_file) found.version.gap = Gap::full;
    if (!found.stamp.same_as(stamp)) found = {Version::unknown(Gap::late)};  // Perhaps by a command.
    bytes += std::ssize(found.bytes);
    files.emplace_back(path, std::move(found));
    if (files.size() == files_at_once || bytes >= bytes_at_once) break;
  }
  store_.transaction([&] {
    store_all(files);
    for (const auto& [path, found] : files) set_row(path, found);
  });
}

Found Baseline::read(const std::string& path, std::int64_t limit) const {
  const fs::path absolute = root_ / path;
  const bool secret = policy::is_secret(absolute);
  Found found = look(absolute, secret || coverage_.gap_for(path, false) != Gap::none ? -1 : limit);
  if (const Gap gap = coverage_.gap_for(path, found.version.is_folder()); gap != Gap::none) {
    found.version = Version::unknown(gap);
  } else if ((secret && found.version.is_file()) || store_.keys.are_in(found.bytes)) {
    found.version = Version::unknown(Gap::secret);
    found.bytes.clear();
  }
  return found;
}

void Baseline::store_all(std::vector<std::pair<std::string, Found>>& files) {
  std::int64_t bytes = 0;
  for (const auto& [path, found] : files) bytes += std::ssize(found.bytes);
  const bool fits = bytes == 0 || store_.make_room(bytes, coverage_.cap);
  for (auto& [path, found] : files) {
    if (!fits && !found.bytes.empty() && !store_.has(found.version.hash)) found.version = Version::unknown(Gap::full);
    store_.put(found.version.hash, found.bytes);
  }
}

std::optional<Baseline::Row> Baseline::row_of(const std::string& path) const {
  const Store::Access database = store_.open();
  auto rows =
      database->query("SELECT mode, hash, gap, inode, size FROM files WHERE project = ? AND path = ?", id_, path);
  if (!rows.next()) return std::nullopt;
  Row row{version_at(rows, 0), rows.integer(3), rows.integer(4)};
  row.version.gap = Gap(rows.integer(2));
  return row;
}

void Baseline::set_row(const std::string& path, const Found& found) {
  const Version& version = found.version;
  const std::int64_t size = version.hash.empty() ? 0 : found.size;
  size_ += size - row_of(path).value_or(Row()).size;
  if (version.exists()) {
    store_.open()->run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id_, path, version.mode,
                       version.hash, number_of(version.gap), found.stamp.bits, found.inode, size);
  } else {
    store_.open()->run("DELETE FROM files WHERE project = ? AND path = ?", id_, path);
  }
  unsaved_.erase(path);
}

}  // namespace tenon::undo
