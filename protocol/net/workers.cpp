#include "protocol/net/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace tenon::net {
namespace {

constexpr std::chrono::seconds worker_idle_life{30};
// A thread for each piece of a burst would only take memory. Work that has run this long is taken to be waiting for
// something, and no longer counts as quick.
constexpr std::size_t most_quick_workers = 8;
constexpr std::chrono::milliseconds quick_work{20};

struct Pool {
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<std::function<void()>> queue;
  std::list<std::chrono::steady_clock::time_point> starts;  // Of the work that runs.
  std::size_t idle = 0;
  bool is_watched = false;

  // Starts threads for that much work, as far as there is room. False if some of it must wait.
  bool staff(std::size_t waiting) {
    if (idle >= waiting) return true;
    const auto lately = std::chrono::steady_clock::now() - quick_work;
    const std::size_t quick = std::ranges::count_if(starts, [&](const auto& start) { return start > lately; });
    for (; idle < waiting && idle + quick < most_quick_workers; ++idle) std::thread([this] { serve(); }).detach();
    return idle >= waiting;
  }

  void watch() {
    while (true) {
      std::this_thread::sleep_for(quick_work);
      const std::scoped_lock lock(mutex);
      try {
        is_watched = !staff(queue.size());
      } catch (const std::system_error&) {
        continue;  // No thread can be had just now.
      }
      if (!is_watched) return;
    }
  }

  void serve() {
    std::unique_lock lock(mutex);
    while (wake.wait_for(lock, worker_idle_life, [&] { return !queue.empty(); })) {
      std::function<void()> work = std::move(queue.front());
      queue.pop_front();
      --idle;
      const auto start = starts.insert(starts.end(), std::chrono::steady_clock::now());
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
      starts.erase(start);
      ++idle;
    }
    --idle;
  }
};

}  // namespace

void run_on_worker(std::function<void()> work) {
  static Pool* const pool = new Pool;  // Never destroyed: its threads outlive main.
  {
    const std::scoped_lock lock(pool->mutex);
    if (!pool->staff(pool->queue.size() + 1) && !pool->is_watched) {
      std::thread([] { pool->watch(); }).detach();
      pool->is_watched = true;
    }
    pool->queue.push_back(std::move(work));
  }
  pool->wake.notify_one();
}

}  // namespace tenon::net
