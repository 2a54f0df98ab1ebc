#include "protocol/net/workers.hpp"

#include <future>
#include <latch>
#include <mutex>
#include <set>

#include <gtest/gtest.h>
#include <unistd.h>

namespace tenon::test {
namespace {

// Runs that many at once, and gives the number of threads that they took. Zero if they never end.
std::size_t threads_for(int count, const std::function<void()>& work) {
  struct Tally {
    std::mutex mutex;
    std::set<pid_t> threads;
    int done = 0;
    std::promise<std::size_t> result;
  };
  const auto tally = std::make_shared<Tally>();
  std::future<std::size_t> result = tally->result.get_future();
  for (int n = 0; n < count; ++n) {
    net::run_on_worker([tally, work, count] {
      work();
      const std::scoped_lock lock(tally->mutex);
      tally->threads.insert(::gettid());
      if (++tally->done == count) tally->result.set_value(tally->threads.size());
    });
  }
  return result.wait_for(std::chrono::minutes(1)) == std::future_status::ready ? result.get() : 0;
}

TEST(Workers, AreFewForABurstAndAsManyAsWaitForEachOther) {
  const std::size_t few = threads_for(300, [] { ::usleep(5'000); });  // Work that takes a moment.
  EXPECT_GT(few, 0);
  EXPECT_LT(few, 60);
  EXPECT_EQ(threads_for(100, [all = std::make_shared<std::latch>(100)] { all->arrive_and_wait(); }), 100);
}

}  // namespace
}  // namespace tenon::test
