#include "daemon/session/from_worker.hpp"

#include "protocol/types/error.hpp"

namespace tenon::session {

std::optional<event::Answer> wait_for_answer(Session& session, event::Question question, const std::stop_token& stop) {
  const auto promise = std::make_shared<std::promise<std::optional<event::Answer>>>();
  auto future = promise->get_future();
  net::post([&, promise] {
    if (stop.stop_requested()) return promise->set_value(std::nullopt);
    session.ask(std::move(question), [promise](auto answer) { promise->set_value(std::move(answer)); });
  });
  std::optional<event::Answer> answer = future.get();
  if (stop.stop_requested()) throw Cancelled();
  return answer;
}

}  // namespace tenon::session
