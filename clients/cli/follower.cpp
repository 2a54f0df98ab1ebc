#include "clients/cli/follower.hpp"

#include <algorithm>
#include <array>

#include <poll.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::cli {

TurnEnd Follower::send(method::Prompt prompt) {
  leaves_it_ = ours(prompt._meta).background;
  steers_ = ours(prompt._meta).steer;
  prompt.sessionId = session_;
  const Fd interrupts = catch_interrupts();
  request_ = client_.request(prompt);
  return follow(interrupts);
}

TurnEnd Follower::watch() {
  started_ = true;
  return follow(catch_interrupts());
}

TurnEnd Follower::follow(const Fd& interrupts) {
  for (;;) {
    while (std::optional<rpc::Message> message = client_.next()) {
      if (std::optional<TurnEnd> end = handle(std::move(*message))) return *end;
    }
    std::array<pollfd, 3> fds{
        {{client_.fd(), POLLIN}, {interrupts.get(), POLLIN}, {questions_.waiting() ? STDIN_FILENO : -1, POLLIN}}};
    ::poll(fds.data(), fds.size(), -1);
    if (fds[1].revents != 0 && take_interrupt(interrupts)) {
      if (std::exchange(interrupted_, true) || !request_ || (steers_ && started_))
        return {Stop::cancelled};  // The second does not wait.
      cancel();
    } else if (fds[2].revents != 0) {
      if ((fds[2].revents & (POLLHUP | POLLERR)) != 0) throw Error("the terminal has closed; the question waits");
      questions_.read_answer();
    } else if (fds[0].revents != 0 && !client_.receive()) {
      throw_daemon_gone();
    }
  }
}

// While the prompt waits behind another client's turn, that turn is not ours to stop.
void Follower::cancel() {
  started_ ? client_.notify(method::Cancel{session_}) : client_.notify(method::CancelRequest{request_.value_or(0)});
}

std::optional<TurnEnd> Follower::handle(rpc::Message message) {
  const Peek body(message.body);
  if (message.method.empty())
    return request_ && message.id == json::value(*request_) ? take_answer(message) : std::nullopt;
  if (message.method == "session/update") return take_update(body);
  if (message.method == method::QueueChanged::name) {
    const auto queue = from_json<method::QueueChanged>(message.body);
    more_waits_ = std::ranges::any_of(queue.messages, [](const auto& each) { return !each.held; });
    const std::optional<std::size_t> before = std::exchange(queue_length_, queue.messages.size());
    const bool has_joined = before && *before < queue.messages.size() && !leaves_it_;
    if (started_ || has_joined) view_.show_queue(queue);
    if (!leaves_it_) take_earlier_questions();
    resumed_ = !before && !started_;  // Resuming tells the queue, and then the state.
  } else if (message.method == method::CancelRequest::name) {
    if (earlier_questions_)
      std::erase_if(*earlier_questions_, [&](const auto& each) { return each.id == body["requestId"].value(); });
    questions_.withdraw(body["requestId"].value());
  } else if (message.id) {
    take_question(std::move(message));
  }
  return std::nullopt;
}

void Follower::take_question(rpc::Message message) {
  if (earlier_questions_) return earlier_questions_->push_back(std::move(message));
  if (attended_) {
    view_.end_line();
    questions_.add(std::move(message));
  } else if (!request_ || (!started_ && !leaves_it_)) {
    if (request_) cancel();
    throw Error("this session waits for an answer. In a terminal, run: tenon attach " + session_);
  }
}

void Follower::take_earlier_questions() {
  auto earlier = std::exchange(earlier_questions_, std::nullopt).value_or(std::vector<rpc::Message>());
  for (rpc::Message& question : earlier) take_question(std::move(question));
}

std::optional<TurnEnd> Follower::take_answer(const rpc::Message& message) {
  if (message.error && message.error->code == rpc::Code::cancelled) return TurnEnd{Stop::cancelled};
  if (message.error) throw rpc::RpcError(*message.error);
  const Peek answer = Peek(message.body)["_meta"]["tenon"]["answer"];  // To a slash command.
  if (answer) view_.show_answer(answer.text());
  if (answer || leaves_it_) return TurnEnd{};
  started_ = true;
  take_earlier_questions();
  if (interrupted_) cancel();
  return std::nullopt;
}

std::optional<TurnEnd> Follower::take_update(Peek params) {
  const Peek update = params["update"];
  if (started_ || update["sessionUpdate"].text() == "notice") view_.show(params);
  if (update["state"] && std::exchange(resumed_, false) && update["state"].text() == "requires_action")
    earlier_questions_.emplace();
  if (!started_ || update["state"].text() != "idle" || (!request_ && more_waits_)) return std::nullopt;
  const Peek end = update["_meta"]["tenon"];
  return end ? from_json<TurnEnd>(end.value()) : TurnEnd{};
}

int watch_to_end(Client& client, TurnView& view, const std::string& session) {
  Follower follower(client, view, session, is_attended());
  const TurnEnd end = follower.watch();
  view.end_line();
  if (follower.interrupted()) {
    print_error("Detached. The session runs on; `tenon stop` stops it.\n");
    return 130;
  }
  throw_unless_normal(end);
  return 0;
}

void throw_unless_normal(const TurnEnd& end) {
  switch (end.stop) {
    case Stop::length: throw Error("the reply was cut off at the model's output limit");
    case Stop::refusal: throw Error("the model refused to answer");
    case Stop::cancelled: throw Error("the turn was stopped by another client or the daemon");
    case Stop::limit:
    case Stop::error: throw Error(end.error.value_or("the turn failed"));
    default: return;
  }
}

}  // namespace tenon::cli
