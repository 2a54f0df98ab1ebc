// The event loop and its coroutines. One thread runs the loop; all here is for that thread unless it says otherwise.
// Work is cancelled by stop tokens, whose stop is requested on the loop, and ends by throwing Cancelled.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <stop_token>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "protocol/net/loop.hpp"
#include "protocol/net/workers.hpp"

namespace tenon::net {

namespace asio = boost::asio;

template <class T = void>
using Task = asio::awaitable<T>;

// Completes with a tuple that starts with the error code, and does not throw.
inline constexpr auto with_error = asio::as_tuple(asio::use_awaitable);

asio::io_context& loop();

// Starts a task that nobody awaits. An exception that leaves it leaves run_loop.
void spawn(Task<> task);

Task<> sleep(std::chrono::milliseconds time, std::stop_token stop);

// Happens once, and has at most one waiter.
class Signal {
 public:
  void set();
  Task<> wait(std::stop_token stop);

 private:
  void resume();

  bool set_ = false;
  std::function<void()> waiter_;
};

// Starts a function on a worker thread at once.
template <class T>
class Offloaded {
 public:
  template <class Work>
  explicit Offloaded(Work work) : shared_(std::make_shared<Shared>(std::packaged_task<T()>(std::move(work)))) {
    result_ = shared_->work.get_future();
    run_on_worker([shared = shared_]() mutable {
      shared->work();
      post([shared = std::move(shared)] { shared->done.set(); });
    });
  }

  // A stop abandons the work, which goes on. So pass a token only if the work owns all that it uses.
  Task<T> get(std::stop_token stop = {}) {
    co_await shared_->done.wait(std::move(stop));
    co_return result_.get();
  }

 private:
  struct Shared {
    explicit Shared(std::packaged_task<T()> work) : work(std::move(work)) {}
    std::packaged_task<T()> work;
    Signal done;
  };

  std::shared_ptr<Shared> shared_;
  std::future<T> result_;
};

template <class Work>
Task<std::invoke_result_t<Work>> offload(Work work, std::stop_token stop = {}) {
  Offloaded<std::invoke_result_t<Work>> job(std::move(work));
  co_return co_await job.get(std::move(stop));
}

}  // namespace tenon::net
