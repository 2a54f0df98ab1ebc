#include "daemon/map/corpus.hpp"

#include <algorithm>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "storage/words.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::map {
namespace {

// Texts and vectors are apart from `pieces`, which every search scans. An id is never used twice, so one that was
// admitted cannot come to mean a piece of another file.
constexpr const char* corpus_schema = R"(
  CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp INTEGER) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS pieces (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, digest INTEGER);
  CREATE INDEX IF NOT EXISTS pieces_by_path ON pieces (path);
  CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, title TEXT, text TEXT, first INTEGER, last INTEGER);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (place, body, content = '', tokenize = 'porter ascii');
  CREATE TABLE IF NOT EXISTS spaces (id INTEGER PRIMARY KEY, sample BLOB);
  CREATE TABLE IF NOT EXISTS vectors (space INTEGER, digest INTEGER, vector BLOB, UNIQUE (space, digest));
)";

struct Updating {
  std::mutex mutex;
};

std::string place_words(std::string_view path, const tools::CodePiece& piece) {
  return storage::Words(fmt::format("{} {}", path, piece.title)).tokens();
}

std::string input_text(const std::string& path, const tools::CodePiece& piece) {
  return fmt::format("{} {}\n{}", to_utf8(path), piece.title, squeezed(piece.text));
}

// Collects hits until they are from enough files.
class Shortlist {
 public:
  Shortlist(const Corpus::Admits& admits, std::size_t files) : admits_(admits), files_(files) {}

  bool is_full() const { return paths_.size() >= files_; }
  void offer(Corpus::Hit hit) {
    if (!admits_(hit.path)) return;
    paths_.insert(hit.path);
    hits.push_back(std::move(hit));
  }

  std::vector<Corpus::Hit> hits;

 private:
  const Corpus::Admits& admits_;
  std::size_t files_;
  std::set<std::string> paths_;
};

}  // namespace

Cache Corpus::cache_of(const Home& home, const fs::path& root) { return {home, root, "search-1.db", corpus_schema}; }

std::string Corpus::update(const View& view) {
  const std::shared_ptr<Updating> updating = view.workspace.index()->kept<Updating>();
  const auto lock = lock_unless_stopped(updating->mutex, view.stop);
  const Survey found = survey(view, Sort::code_and_prose);
  boost::unordered_flat_map<std::string, tools::Stamp> stale;
  for (storage::Rows rows = database_.query("SELECT path, stamp FROM files"); rows.next();) {
    stale.emplace(rows.text(0), tools::Stamp{rows.integer(1)});
  }
  std::vector<bool> is_known(found.files.size());
  for (std::size_t n = 0; n < found.files.size(); ++n) {
    const auto stored = stale.find(found.files[n].path);
    is_known[n] = stored != stale.end() && stored->second.vouches_for(found.files[n].stamp);
    if (is_known[n]) stale.erase(stored);
  }
  for (auto next = stale.begin(); next != stale.end();) {  // In rounds, so that no other writer waits long.
    if (view.stop.stop_requested()) throw Cancelled();
    database_.transaction([&] {
      for (int n = 0; n < 256 && next != stale.end(); ++n, ++next) remove(next->first);
    });
  }

  std::vector<File> changed;
  for (const std::size_t place : found.wanted) {
    const File& file = found.files[place];
    if (!is_known[place] && file.path.starts_with(view.folder) && is_open(view, file.path)) changed.push_back(file);
  }
  const std::size_t unread = read_files(view, changed, [&](const std::vector<Reading>& round) {
    database_.transaction([&] {
      for (const Reading& reading : round) add(reading);
    });
  });
  return note_on_gaps(found.is_whole, unread);
}

void Corpus::add(const Reading& reading) {
  const std::string& path = reading.file.path;
  database_.run("REPLACE INTO files VALUES (?, ?)", path, reading.file.stamp.bits);
  for (const tools::CodePiece& piece : tools::pieces_of(reading.text, reading.tags.symbols)) {
    const std::int64_t digest = std::stoll(fingerprint(input_text(path, piece)).substr(0, 15), nullptr, 16);
    database_.run("INSERT INTO pieces (path, digest) VALUES (?, ?)", path, digest);
    database_.run("INSERT INTO texts VALUES (last_insert_rowid(), ?, ?, ?, ?)", piece.title, piece.text, piece.first,
                  piece.last);
    database_.run("INSERT INTO words (rowid, place, body) VALUES (last_insert_rowid(), ?, ?)", place_words(path, piece),
                  storage::Words(piece.text).tokens());
  }
}

void Corpus::remove(const std::string& path) {
  for (storage::Rows rows = database_.query("SELECT id FROM pieces WHERE path = ?", path); rows.next();) {
    const std::int64_t id = rows.integer(0);
    if (const std::optional<tools::CodePiece> old = piece(id)) {
      database_.run("INSERT INTO words (words, rowid, place, body) VALUES ('delete', ?, ?, ?)", id,
                    place_words(path, *old), storage::Words(old->text).tokens());
    }
    database_.run("DELETE FROM texts WHERE id = ?", id);
  }
  database_.run("DELETE FROM pieces WHERE path = ?", path);
  database_.run("DELETE FROM files WHERE path = ?", path);
}

std::optional<tools::CodePiece> Corpus::piece(std::int64_t id) {
  storage::Rows row = database_.query("SELECT title, text, first, last FROM texts WHERE id = ?", id);
  if (!row.next()) return std::nullopt;
  return tools::CodePiece{row.text(0), row.text(1), static_cast<int>(row.integer(2)), static_cast<int>(row.integer(3))};
}

std::vector<Corpus::Hit> Corpus::by_words(const std::vector<std::string>& words, const Admits& admits,
                                          std::size_t files) {
  if (words.empty()) return {};
  const std::string any = fmt::format("\"{}\"", fmt::join(words, "\" OR \""));
  storage::Rows rows = database_.query(
      "SELECT id, path FROM words CROSS JOIN pieces ON id = words.rowid "
      "WHERE words MATCH ? AND rank MATCH 'bm25(3, 1)' ORDER BY rank",
      any);
  Shortlist list(admits, files);
  while (!list.is_full() && rows.next()) list.offer({rows.integer(0), rows.text(1)});
  return std::move(list.hits);
}

std::vector<Corpus::Hit> Corpus::by_meaning(std::int64_t space, const Vector& question, const Admits& admits,
                                            std::size_t files) {
  std::vector<std::pair<float, Hit>> all;
  storage::Rows rows = database_.query(
      "SELECT id, path, vector FROM pieces CROSS JOIN vectors ON space = ? AND vectors.digest = pieces.digest", space);
  while (rows.next()) {
    if (const float like = likeness(question, rows.view(2)); like > 0) {
      all.emplace_back(like, Hit{rows.integer(0), rows.text(1)});
    }
  }
  std::ranges::sort(all, {}, [](const auto& each) { return std::pair(-each.first, each.second.piece); });
  Shortlist list(admits, files);
  for (auto each = all.begin(); each != all.end() && !list.is_full(); ++each) list.offer(std::move(each->second));
  return std::move(list.hits);
}

bool Corpus::has_space(std::int64_t space, const Vector& sample) {
  storage::Rows row = database_.query("SELECT sample FROM spaces WHERE id = ?", space);
  return row.next() && (row.view(0) == sample || likeness(row.view(0), sample) > 0.98F);
}

void Corpus::enter(std::int64_t space, const Vector& sample) {
  if (has_space(space, sample)) return;
  database_.transaction([&] {
    if (has_space(space, sample)) return;
    database_.run("DELETE FROM vectors WHERE space = ?", space);
    database_.run("REPLACE INTO spaces VALUES (?, ?)", space, storage::Bytes{sample});
  });
}

void Corpus::borrow(Corpus& lender, std::int64_t space, const Vector& sample) {
  if (!lender.has_space(space, sample)) return;
  database_.transaction([&] {
    storage::Rows wanted =
        database_.query("SELECT digest FROM pieces EXCEPT SELECT digest FROM vectors WHERE space = ?", space);
    while (wanted.next()) {
      const std::int64_t digest = wanted.integer(0);
      storage::Rows row =
          lender.database_.query("SELECT vector FROM vectors WHERE space = ? AND digest = ?", space, digest);
      if (row.next())
        database_.run("REPLACE INTO vectors VALUES (?, ?, ?)", space, digest, storage::Bytes{row.view(0)});
    }
  });
}

Corpus::Coverage Corpus::coverage(std::int64_t space, const Admits& admits) {
  Coverage coverage;
  std::vector<std::int64_t> later;
  storage::Rows rows = database_.query(
      "SELECT id, path, EXISTS (SELECT 1 FROM vectors WHERE space = ? AND vectors.digest = pieces.digest) FROM pieces",
      space);
  while (rows.next()) {
    const std::string path = rows.text(1);
    if (!admits(path)) continue;
    ++coverage.total;
    if (rows.integer(2) == 0) (is_aside(path) ? later : coverage.missing).push_back(rows.integer(0));
  }
  coverage.missing.insert(coverage.missing.end(), later.begin(), later.end());
  return coverage;
}

std::optional<Corpus::Input> Corpus::input_of(std::int64_t id) {
  storage::Rows row = database_.query("SELECT path, digest FROM pieces WHERE id = ?", id);
  const std::optional<tools::CodePiece> found = row.next() ? piece(id) : std::nullopt;
  if (!found) return std::nullopt;
  return Input{row.integer(1), input_text(row.text(0), *found)};
}

void Corpus::save(std::int64_t space, std::span<const Input> inputs, const std::vector<Vector>& vectors) {
  database_.transaction([&] {
    for (std::size_t n = 0; n < inputs.size(); ++n) {
      if (vectors[n].empty()) continue;
      database_.run("REPLACE INTO vectors VALUES (?, ?, ?)", space, inputs[n].digest, storage::Bytes{vectors[n]});
    }
  });
}

void Corpus::drop_unused_vectors() {
  database_.run(
      "DELETE FROM vectors WHERE (SELECT count(*) FROM vectors) > (SELECT 3 * count(*) + 1000 FROM pieces) "
      "AND digest NOT IN (SELECT digest FROM pieces)");
}

void Corpus::drop_vectors() { database_.run_script("DELETE FROM vectors; PRAGMA incremental_vacuum"); }

}  // namespace tenon::map
