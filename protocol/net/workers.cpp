#include "protocol/net/workers.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace tenon::net {
namespace {

constexpr std::chrono::seconds worker_idle_life{30};

struct Pool {
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<std::function<void()>> queue;
  std::size_t idle = 0;

  void serve() {
    std::unique_lock lock(mutex);
    while (wake.wait_for(lock, worker_idle_life, [&] { return !queue.empty(); })) {
      std::function<void()> work = std::move(queue.front());
      queue.pop_front();
      --idle;
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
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
    if (pool->idle <= pool->queue.size()) {
      std::thread([] { pool->serve(); }).detach();
      ++pool->idle;
    }
    pool->queue.push_back(std::move(work));
  }
  pool->wake.notify_one();
}

}  // namespace tenon::net
