#include "daemon/session/prompts.hpp"

#include <algorithm>
#include <utility>

#include "protocol/types/error.hpp"

namespace tenon::session {

bool Prompts::add(Prompt prompt) {
  constexpr std::size_t max_waiting = 100;
  if (waiting_.size() >= max_waiting) throw Error("100 prompts are already waiting in this session");
  waiting_.push_back(std::move(prompt));
  return !std::exchange(busy_, true);
}

std::optional<Prompt> Prompts::next() {
  running_.clear();
  if (waiting_.empty()) {
    busy_ = false;
    for (const auto& callback : std::exchange(on_idle_, {})) callback();
    return std::nullopt;
  }
  Prompt prompt = std::move(waiting_.front());
  waiting_.pop_front();
  running_ = prompt.message.id;
  stop_ = {};
  return prompt;
}

void Prompts::cancel(const std::string& message_id) {
  if (message_id == running_) stop_.request_stop();
  const auto found = std::ranges::find(waiting_, message_id, [](const Prompt& prompt) { return prompt.message.id; });
  if (found == waiting_.end()) return;
  found->refused(Cancelled());
  waiting_.erase(found);
}

void Prompts::cancel_all() {
  for (const Prompt& prompt : std::exchange(waiting_, {})) prompt.refused(Cancelled());
  stop_.request_stop();
}

void Prompts::when_idle(std::function<void()> callback) {
  if (busy_) return on_idle_.push_back(std::move(callback));
  callback();
}

}  // namespace tenon::session
