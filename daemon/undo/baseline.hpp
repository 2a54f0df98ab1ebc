#pragma once

#include <array>
#include <deque>
#include <map>

#include "daemon/undo/coverage.hpp"
#include "daemon/undo/ledger.hpp"
#include "daemon/undo/window.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::undo {

// What happened in a project, in one window.
struct Batch {
  Window window;
  tools::Index::Changes changes;
  std::vector<Move> known;  // tenon made these itself, and has stored both versions.
  std::string saved;        // The user saved this file.
  std::string user;         // This session began to work there.
};

// A stored copy of a project's files as they were last seen. A command's changes are the differences from it.
// For one thread at a time. It works in small pieces, so that its user can stay responsive.
class Baseline {
 public:
  Baseline(Store& store, Setup setup, Tell tell);
  Baseline(const Baseline&) = delete;
  Baseline& operator=(const Baseline&) = delete;
  ~Baseline();

  // Finds what has changed since it was last in use. False if the project has too many files.
  bool load(tools::Index& index);

  void add(Batch batch);
  bool behind() const { return !batches_.empty(); }
  bool complete() const { return !behind() && unsaved_.empty(); }
  void work();

  // Should the daemon die, what has changed by the next start is listed under these.
  void set_running(const std::vector<Owner>& owners);

 private:
  struct Row {
    Version version;
    std::int64_t inode = 0, size = 0;
  };

  void take_changes(Batch& batch);
  void take_known(const Window& window, const Move& move);
  void take_save(const std::string& path);
  void record(const Window& window, const std::string& path, const tools::Index::Change& change, const Found& found);
  void enter(const Window& window, Change change);
  void enter(const Window& window, Uncovered uncovered);
  void finish(const Window& window);
  void save_some();

  bool is_ours(std::string_view path) const;
  Found read(const std::string& path, std::int64_t limit) const;
  std::optional<Row> row_of(const std::string& path) const;
  void set_row(const std::string& path, const Found& found);
  void store_all(std::vector<std::pair<std::string, Found>>& files);

  Store& store_;
  const Setup setup_;
  const Coverage coverage_;
  const Tell tell_;
  const fs::path root_;
  std::vector<std::string> own_folders_;
  std::int64_t id_ = 0;
  std::int64_t size_ = 0;  // Of the files that it holds, uncompressed.
  std::string running_;

  std::deque<Batch> batches_;
  std::map<std::string, tools::Stamp> unsaved_;  // Their rows are missing or out of date.

  // Of the first batch.
  struct Progress {
    std::int64_t start = 0;
    std::optional<std::set<std::int64_t>> inodes;  // Of its files as they were.
    std::array<int, 2> gaps{};                     // The expected, and the others.
    std::set<fs::path> lost, arrived;              // The last parts of uncovered paths.
    bool lost_unexpectedly = false;
    bool entered = false;
    std::string warning;
  } progress_;

  std::vector<Owner> last_owners_;
};

}  // namespace tenon::undo
