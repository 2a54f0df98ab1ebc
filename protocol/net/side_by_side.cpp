#include "protocol/net/side_by_side.hpp"

#include "protocol/types/error.hpp"

namespace tenon::net {
namespace {

struct Crew {
  std::size_t count;
  std::size_t working;
  std::function<Task<>(std::size_t)> work;
  std::size_t next = 0;
  std::exception_ptr failure;
  Signal done;
};

Task<> work_in(Crew& crew) {
  try {
    while (crew.next < crew.count && !crew.failure) co_await crew.work(crew.next++);
  } catch (...) {
    if (!crew.failure) crew.failure = std::current_exception();
  }
  if (--crew.working == 0) crew.done.set();
}

Task<> stop_after(std::chrono::seconds time, std::stop_source source) {
  try {
    co_await sleep(time, source.get_token());
  } catch (const Cancelled&) {
    co_return;
  }
  source.request_stop();
}

}  // namespace

Task<> side_by_side(std::size_t count, std::size_t width, std::function<Task<>(std::size_t)> work) {
  if (count == 0) co_return;
  width = std::min(width, count);
  Crew crew{count, width, std::move(work)};
  for (std::size_t n = 0; n < width; ++n) spawn(work_in(crew));
  co_await crew.done.wait({});
  if (crew.failure) std::rethrow_exception(crew.failure);
}

TimeLimit::TimeLimit(std::chrono::seconds time, const std::stop_token& outer)
    : follow_(outer, [this] { source_.request_stop(); }) {
  spawn(stop_after(time, source_));
}

}  // namespace tenon::net
