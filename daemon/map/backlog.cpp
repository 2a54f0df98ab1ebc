#include "daemon/map/backlog.hpp"

#include <algorithm>

#include "daemon/log.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/net/workers.hpp"

namespace tenon::map {
namespace {

constexpr std::size_t batch_size = 32;

struct Backlogs {
  std::recursive_mutex mutex;
  std::map<fs::path, std::weak_ptr<Backlog>> by_root;
};

Backlogs& backlogs() {
  static auto* const all = new Backlogs;  // Never destroyed: workers outlive main.
  return *all;
}

}  // namespace

std::shared_ptr<Backlog> Backlog::at_work(const fs::path& root) {
  const std::scoped_lock lock(backlogs().mutex);
  std::erase_if(backlogs().by_root, [](const auto& each) { return each.second.expired(); });
  std::shared_ptr<Backlog> backlog = backlogs().by_root[root].lock();
  return backlog && !backlog->has_ended() ? backlog : nullptr;
}

std::shared_ptr<Backlog> Backlog::join(const Cache& cache, std::shared_ptr<const Embedder> embedder,
                                       std::vector<std::int64_t> pieces) {
  const std::scoped_lock lock(backlogs().mutex);
  if (std::shared_ptr<Backlog> running = at_work(cache.root())) return running;
  auto backlog = std::make_shared<Backlog>();
  backlog->state_.total = pieces.size();
  backlogs().by_root[cache.root()] = backlog;
  net::run_on_worker([backlog, cache, embedder = std::move(embedder), pieces = std::move(pieces)] {
    std::string problem;
    try {
      backlog->work(cache, *embedder, pieces);
    } catch (const Cancelled&) {
      problem = "It was stopped.";
    } catch (const std::exception& error) {
      problem = error.what();
      log::warn("embedding with {} ended early", embedder->name());
    }
    const std::scoped_lock ending(backlog->mutex_);
    backlog->state_.has_ended = true;
    backlog->state_.problem = std::move(problem);
    backlog->changed_.notify_all();
  });
  return backlog;
}

void Backlog::work(const Cache& cache, const Embedder& embedder, std::span<const std::int64_t> pieces) {
  storage::Database database = cache.open();
  Corpus corpus(database);
  std::size_t refused = 0;
  while (!pieces.empty()) {
    const std::span<const std::int64_t> batch = pieces.first(std::min(pieces.size(), batch_size));
    pieces = pieces.subspan(batch.size());
    if (stop_.stop_requested()) throw Cancelled();
    if (!embedder.is_current()) throw Error("The settings have changed, so it waits for the next search.");
    std::vector<Corpus::Input> inputs;
    std::vector<std::string> texts;
    for (const std::int64_t piece : batch) {
      if (auto input = corpus.input_of(piece)) texts.push_back(inputs.emplace_back(std::move(*input)).text);
    }
    if (!texts.empty()) {
      const std::vector<Vector> vectors = embedder.embed(texts, stop_.get_token());
      corpus.save(embedder.space(), inputs, vectors);
      const std::size_t empty = std::ranges::count(vectors, Vector());
      refused += empty;
      if (empty == batch_size) break;
    }
    const std::scoped_lock lock(mutex_);
    state_.done += batch.size();
  }
  corpus.drop_unused_vectors();
  if (refused > 0) throw Error(embedder.name() + " refuses the rest.");
}

bool Backlog::has_ended() {
  const std::scoped_lock lock(mutex_);
  return state_.has_ended;
}

Backlog::State Backlog::wait(std::chrono::steady_clock::time_point deadline, const std::stop_token& stop,
                             const std::function<void(const State&)>& report) {
  using Clock = std::chrono::steady_clock;
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, std::min(deadline, Clock::now() + std::chrono::seconds(1)),
                        [&] { return state_.has_ended; });
    State state = state_;
    lock.unlock();
    if (stop.stop_requested()) {
      cancel();
      throw Cancelled();
    }
    if (state.has_ended || Clock::now() >= deadline) return state;
    report(state);
  }
}

void Backlog::cancel() {
  net::post([stop = stop_]() mutable { stop.request_stop(); });
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return state_.has_ended; });
}

}  // namespace tenon::map
