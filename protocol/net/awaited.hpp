#pragma once

#include <future>
#include <memory>

namespace tenon::net {

// Work that another thread does for one that will block on it. What it returns or throws ends on the thread that waits.
template <class T>
class Awaited {
 public:
  // `hand_over` is net::post or net::run_on_worker.
  template <class HandOver, class Work>
  Awaited(HandOver hand_over, Work work) : work_(std::move(work)), result_(work_.get_future()) {
    const auto ran = std::make_shared<std::promise<void>>();
    ran_ = ran->get_future();
    hand_over([this, ran] {
      work_();
      ran->set_value();
    });
  }
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;
  ~Awaited() { ran_.wait(); }

  T get() {
    ran_.wait();
    return result_.get();
  }

 private:
  std::packaged_task<T()> work_;
  std::future<T> result_;
  std::future<void> ran_;
};

template <class HandOver, class Work>
Awaited(HandOver, Work) -> Awaited<std::invoke_result_t<Work>>;

}  // namespace tenon::net
