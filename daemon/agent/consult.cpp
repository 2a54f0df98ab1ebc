#include "daemon/agent/consult.hpp"

#include "protocol/types/error.hpp"

namespace tenon::agent {

net::Task<event::Answer> consult(session::Session& session, event::Question question) {
  const std::stop_token stop = session.prompts.stop_token();
  if (stop.stop_requested()) throw Cancelled();
  net::Signal answered;
  event::Answer given;
  session.ask(std::move(question), [&](const std::optional<event::Answer>& answer) {
    given = answer.value_or(event::Answer{});
    answered.set();
  });
  co_await answered.wait({});  // An interrupt withdraws the question.
  if (stop.stop_requested()) throw Cancelled();
  co_return given;
}

net::Task<bool> confirm(session::Session& session, event::Confirmation question) {
  co_return (co_await consult(session, std::move(question))).choice == event::Answer::allow;
}

}  // namespace tenon::agent
