#include "protocol/net/async.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "protocol/types/error.hpp"

namespace tenon::net {

asio::io_context& loop() {
  static auto* const context = new asio::io_context(1);  // Never destroyed: workers may still post at exit.
  return *context;
}

void post(std::function<void()> work) { asio::post(loop(), std::move(work)); }

void run_loop() {
  const auto keep_running = asio::make_work_guard(loop());
  loop().run();
}

void stop_loop() { loop().stop(); }

void spawn(Task<> task) {
  asio::co_spawn(loop(), std::move(task), [](const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
  });
}

Task<> sleep(std::chrono::milliseconds time, std::stop_token stop) {
  asio::steady_timer timer(loop(), time);
  const std::stop_callback on_stop(stop, [&] { timer.cancel(); });
  if (!stop.stop_requested()) co_await timer.async_wait(with_error);
  if (stop.stop_requested()) throw Cancelled();
}

void Signal::set() {
  set_ = true;
  resume();
}

void Signal::resume() {
  if (waiter_) net::post(std::exchange(waiter_, nullptr));
}

Task<> Signal::wait(std::stop_token stop) {
  if (!set_ && !stop.stop_requested()) {
    const std::stop_callback on_stop(stop, [this] { resume(); });
    co_await asio::async_initiate<const asio::use_awaitable_t<>&, void()>(
        [this](auto handler) {
          waiter_ = [once = std::make_shared<decltype(handler)>(std::move(handler))] { (*once)(); };
        },
        asio::use_awaitable);
  }
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace tenon::net
