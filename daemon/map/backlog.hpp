#pragma once

#include <condition_variable>

#include "daemon/map/corpus.hpp"
#include "daemon/map/embedder.hpp"

namespace tenon::map {

// Pieces of one project that are being embedded on a worker. It goes on after the search that began it, until all are
// done, the model fails or the settings change. Each batch is saved as it comes, so a kill loses only that one.
class Backlog {
 public:
  // The one that is at work on this project, or else a new one.
  static std::shared_ptr<Backlog> join(const Cache& cache, std::shared_ptr<const Embedder> embedder,
                                       std::vector<std::int64_t> pieces);
  static std::shared_ptr<Backlog> at_work(const fs::path& root);  // May be null.

  struct State {
    std::size_t done = 0;
    std::size_t total = 0;
    bool has_ended = false;
    std::string problem;  // Why it ended early.
  };

  // Until it ends, or at most so long. `report` hears of progress. A stop ends the work too, and throws Cancelled.
  State wait(std::chrono::steady_clock::time_point deadline, const std::stop_token& stop,
             const std::function<void(const State&)>& report);

  // Returns when nothing more will be sent.
  void cancel();

 private:
  void work(const Cache& cache, const Embedder& embedder, std::span<const std::int64_t> pieces);
  bool has_ended();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  State state_;
  std::stop_source stop_;
};

}  // namespace tenon::map
