#include "daemon/session/prompts.hpp"

#include <algorithm>
#include <utility>

#include "daemon/log.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/text.hpp"
#include "storage/queue.hpp"

namespace tenon::session {
namespace {

constexpr std::size_t max_waiting = 100;
constexpr std::size_t max_waiting_bytes = std::size_t{128} << 20;

std::size_t weight_of(const Prompt& prompt) {
  std::size_t bytes = 0;
  for (const Content& part : prompt.message.content) {
    const auto* text = std::get_if<Text>(&part);
    bytes += text != nullptr ? text->text.size() : std::get<Media>(part).data.size();
  }
  return bytes;
}

bool may_go(const Prompt& prompt) { return prompt.origin && !prompt.problem; }
bool steers(const Prompt& prompt) { return may_go(prompt) && prompt.message.steers; }

}  // namespace

void Prompts::load() {
  for (const std::string& body : storage::queued(database_, session_)) {
    waiting_.emplace_back(from_json<Prompt>(parse_json(body))).stored = true;
  }
}

void Prompts::add(Prompt prompt) {
  if (waiting_.size() >= max_waiting) throw Error("100 prompts are already waiting in this session");
  std::size_t bytes = weight_of(prompt);
  for (const Prompt& other : waiting_) bytes += weight_of(other);
  if (bytes > max_waiting_bytes) throw Error("the prompts that wait in a session may hold at most 128 MiB");
  const bool waits = busy_ || !waiting_.empty();
  if (waits) save(prompt);
  const std::shared_ptr<const Origin> origin = waiting_.emplace_back(std::move(prompt)).origin;
  if (waits) release(origin, false);
}

void Prompts::release(const std::shared_ptr<const Origin>& origin, bool refused_too) {
  for (Prompt& prompt : waiting_) {
    if (!prompt.origin || (prompt.problem && refused_too)) prompt.origin = origin;
    if (refused_too) prompt.problem.reset();
  }
  announce();
}

bool Prompts::claim() {
  if (!busy_) stop_ = {};
  return !std::exchange(busy_, true);
}

std::optional<Prompt> Prompts::next() {
  running_ = {};
  std::optional<Prompt> prompt = take(std::ranges::find_if(waiting_, may_go));
  if (!prompt) {
    busy_ = false;
    for (const auto& callback : std::exchange(on_idle_, {})) callback();
    return std::nullopt;
  }
  prompt->message.steers = false;  // The turn that it was meant for has ended.
  resume(*prompt);
  stop_ = {};
  return prompt;
}

void Prompts::resume(const Prompt& prompt) {
  running_ = {.message = {prompt.message.id},
              .unattended = prompt.unattended,
              .output_schema = prompt.output_schema,
              .pace = prompt.pace,
              .origin = prompt.origin};
}

bool Prompts::has_next() const { return std::ranges::any_of(waiting_, may_go); }

bool Prompts::has_steer() const { return std::ranges::any_of(waiting_, steers); }

std::optional<Prompt> Prompts::take_steer() { return take(std::ranges::find_if(waiting_, steers)); }

std::optional<Prompt> Prompts::take(const std::deque<Prompt>::iterator& found) {
  if (found == waiting_.end()) return std::nullopt;
  Prompt prompt = std::move(*found);
  waiting_.erase(found);
  if (prompt.stored) announce();
  return prompt;
}

void Prompts::forget(const Prompt& prompt) {
  if (prompt.stored) storage::remove_queued(database_, session_, prompt.message.id);
}

bool Prompts::refuse(Prompt prompt, const std::exception& error) {
  const bool heard = prompt.sender.is_there();
  prompt.sender.refused(error);
  if (suspended_ || !prompt.stored) return false;
  try {
    heard ? forget(prompt) : hold(waiting_.emplace_front(std::move(prompt)), to_utf8(error.what()));
  } catch (const Error& failure) {
    log::warn("session {}: {}", session_, failure.what());
  }
  announce();
  return !heard;
}

void Prompts::hold(Prompt& prompt, std::string why) {
  prompt.problem = std::move(why);
  prompt.sender = {};
  save(prompt);
}

void Prompts::end_turn(const TurnEnd& end) {
  for (const Sender& sender : std::exchange(followers_, {})) sender.ended(end);
}

void Prompts::announce() const { audience_.tell(event::extension(shown())); }

method::QueueChanged Prompts::shown() const {
  constexpr std::size_t longest_shown = 65'536;
  method::QueueChanged queue;
  for (const Prompt& prompt : waiting_) {
    queue.messages.push_back({prompt.message.id, std::string(head(text_of(prompt.message.content), longest_shown)),
                              prompt.message.steers,
                              prompt.origin || prompt.problem ? prompt.problem : "the daemon was restarted"});
  }
  return queue;
}

std::deque<Prompt>::iterator Prompts::find(const std::string& message_id) {
  return std::ranges::find(waiting_, message_id, [](const Prompt& prompt) { return prompt.message.id; });
}

void Prompts::save(Prompt& prompt) {
  storage::save_queued(database_, session_, prompt.message.id, serialize(to_json(prompt)));
  prompt.stored = true;
}

void Prompts::edit(const std::string& message_id, const std::function<void(Prompt&)>& change,
                   std::optional<int> position) {
  const auto found = find(message_id);
  if (found == waiting_.end()) throw NotFound("that message is no longer in the queue");
  std::deque<Prompt> edited = waiting_;
  Prompt prompt = *found;
  change(prompt);
  const std::ptrdiff_t old_place = found - waiting_.begin();
  const std::ptrdiff_t place = position ? std::clamp<std::ptrdiff_t>(*position, 0, std::ssize(edited) - 1) : old_place;
  edited.erase(edited.begin() + old_place);
  edited.insert(edited.begin() + place, std::move(prompt));
  database_.transaction([&] {
    save(edited[place]);
    for (std::int64_t n = 0; n < std::ssize(edited); ++n)
      storage::place_queued(database_, session_, edited[n].message.id, n + 1);
  });
  waiting_ = std::move(edited);
  announce();
}

bool Prompts::reconnect(const std::string& message_id, const std::function<void(Prompt&)>& change) {
  const auto found = find(message_id);
  if (found != waiting_.end()) change(*found);
  return found != waiting_.end();
}

bool Prompts::withdraw(const std::string& message_id) {
  const auto found = find(message_id);
  if (found == waiting_.end()) return false;
  forget(*found);  // First, so that a message which the store still has is never said to be withdrawn.
  found->sender.refused(Cancelled());
  take(found);
  return true;
}

void Prompts::cancel(const std::string& message_id) {
  if (!withdraw(message_id) && message_id == running_.message.id) stop_.request_stop();
}

void Prompts::cancel_all() {
  for (std::stop_source& source : std::list(answering)) source.request_stop();
  stop_.request_stop();
  for (std::size_t n = 0; n < waiting_.size();) {
    Prompt& prompt = waiting_[n];
    if (prompt.sender.is_there()) {
      withdraw(std::string(prompt.message.id));
      continue;
    }
    if (!prompt.problem) hold(prompt, "the turn before it was interrupted");
    ++n;
  }
  if (!waiting_.empty()) announce();
}

void Prompts::withdraw_all() {
  while (!waiting_.empty()) withdraw(std::string(waiting_.front().message.id));
}

void Prompts::suspend() {
  suspended_ = true;
  for (const Prompt& prompt : std::exchange(waiting_, {})) {
    prompt.sender.refused(Error(prompt.stored ? "the daemon was stopped; the message stays in the session's queue"
                                              : "the daemon was stopped"));
  }
  stop_.request_stop();
}

void Prompts::when_idle(std::function<void()> callback) {
  if (busy_) return on_idle_.push_back(std::move(callback));
  callback();
}

}  // namespace tenon::session
