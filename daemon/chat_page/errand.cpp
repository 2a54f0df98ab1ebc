#include "daemon/chat_page/errand.hpp"

#include <condition_variable>

#include <fmt/format.h>

#include "daemon/browser/place.hpp"
#include "protocol/types/text.hpp"

namespace tenon::chat_page {
namespace {

using namespace std::chrono_literals;
using browser::Clock;

constexpr int max_reopenings = 2;
constexpr std::chrono::minutes longest_silence{15};  // Some models think that long.

struct Blocked : std::exception {
  explicit Blocked(Obstacle obstacle) : obstacle(obstacle) {}
  Obstacle obstacle;
};

std::string letters_in(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; });
  return text;
}

// A page may lay a reply out in another way when it loads it again.
std::string mark_of(std::string markdown) {
  std::erase_if(markdown, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return fingerprint(markdown);
}

bool is_on_site(std::string_view url, const Site& site) {
  return browser::place_if_any(url) == browser::place_of(site.url);
}

void take_breath(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, 100ms, [] { return false; });
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace

std::vector<std::string> in_messages(std::string_view text, std::size_t max_size) {
  constexpr std::string_view more = "\n\n[This message goes on in the next. Reply with OK alone.]";
  std::vector<std::string> messages;
  while (text.size() > max_size) {
    std::string_view part = head(text, max_size - more.size());
    if (const std::size_t end = part.rfind('\n'); end != npos && end > part.size() / 2) part = part.substr(0, end + 1);
    messages.push_back(std::string(part).append(more));
    text.remove_prefix(part.size());
  }
  messages.emplace_back(text);
  return messages;
}

Errand::Errand(Window& window, const Site& site, const browser::Launch& launch, providers::PageRequest request,
               OnEvent on_event, std::stop_token stop)
    : window_(window),
      site_(site),
      launch_(launch),
      request_(std::move(request)),
      on_event_(std::move(on_event)),
      stop_(std::move(stop)),
      settle_(site.settle_ms),
      patience_(std::chrono::seconds(site.wait_seconds)) {}

std::optional<Obstacle> Errand::advance() {
  for (int reopenings = 0;; ++reopenings) {
    window_.open(launch_, stop_);
    try {
      try {
        deliver();
        return std::nullopt;
      } catch (const Blocked& blocked) {
        is_disturbed_ = true;
        window_.bring_to_front(stop_);
        return blocked.obstacle;
      }
    } catch (const browser::Gone& gone) {
      is_disturbed_ = true;
      if (reopenings == max_reopenings)
        throw Error(
            fmt::format("browser/{}: the page was lost three times in one reply ({})", site_.name, gone.what()));
    } catch (const Cancelled&) {
      if (before_) window_.press_stop(site_);
      throw;
    }
  }
}

void Errand::deliver() {
  if (is_disturbed_) pick_up();
  if (messages_.empty()) choose_chat();
  is_disturbed_ = false;
  for (; !messages_.empty(); messages_.erase(messages_.begin())) {
    if (!before_) send(messages_.front());
    await_reply(messages_.size() == 1);
    before_.reset();
  }
}

// The site may have gone on with the reply meanwhile. If not, all starts over.
void Errand::pick_up() {
  if (before_ && chat_url_ != site_.url) {
    load(chat_url_);
    if (watch(patience_ / 4, [&] { return has_reply() || sight_.is_busy; })) return;
  }
  before_.reset();
  messages_.clear();
}

void Errand::choose_chat() {
  const bool goes_on = request_.chat && !request_.news.empty() && return_to(*request_.chat);
  if (!goes_on) load(site_.url);
  messages_ = in_messages(goes_on ? request_.news : request_.whole, site_.max_message);
}

// False unless the chat still ends with that reply. It does not after a rewind, or if the user has written there.
bool Errand::return_to(const providers::PageChat& chat) {
  const auto last = window_.last_replies.find(chat.url);
  if (!is_on_site(chat.url, site_) || (last != window_.last_replies.end() && last->second != chat.id)) return false;
  const auto ends_so = [&] { return sight_.replies <= chat.replies && mark_of(sight_.markdown) == chat.mark; };
  look();
  if (is_disturbed_ || sight_.url != chat.url) {
    load(chat.url);
  } else {
    await_input();
  }
  watch(patience_ / 4, [&] { return ends_so() || sight_.replies > chat.replies; });  // Its messages load late.
  return ends_so() && !sight_.is_busy;
}

void Errand::load(const std::string& url) {
  window_.go_to(url, stop_);
  await_input();
}

void Errand::await_input() {
  if (!watch(patience_, [&] { return sight_.has_input && !sight_.obstacle; }))
    throw page_changed(site_, "input", "there is nowhere to type");
}

void Errand::send(const std::string& text) {
  const std::size_t letters = letters_in(text).size();
  await_input();
  if (!window_.type(site_, text, stop_) || !watch(patience_, [&] { return sight_.typed >= letters; })) {
    throw sight_.typed > 0 ? page_changed(site_, "max_message", "the page took only a part of the message")
                           : page_changed(site_, "input", "the message could not be typed");
  }
  if (site_.send && !watch(patience_, [&] { return sight_.can_send; }))
    throw page_changed(site_, "send", "there is no button to send the message");

  before_ = sight_;
  chat_url_ = sight_.url;
  has_address_ = sight_.replies > 0 && sight_.url != site_.url;
  saw_busy_ = false;
  window_.press_send(site_, stop_);
  if (!watch(patience_, [&] { return sight_.typed == 0 || sight_.is_busy || has_reply(); }))
    throw page_changed(site_, "send", "the message was not sent");
}

// A reply is whole when the page is no longer busy and its text has rested.
void Errand::await_reply(bool is_last) {
  std::string text;
  int changes = 0;
  Clock::time_point active = Clock::now();
  bool was_shown = false;  // While the page reloads, the reply is not at rest.
  const auto has_changed_or_ended = [&] {
    if (sight_.is_busy || (has_reply() && (sight_.markdown != text || !was_shown))) active = Clock::now();
    was_shown = has_reply();
    const Clock::duration rest = Clock::now() - active;
    if (!has_reply() && rest > patience_) throw page_changed(site_, "reply", "no reply appeared");
    return has_reply() && (sight_.markdown != text || rest >= (saw_busy_ ? settle_ : 4 * settle_));
  };
  for (;; ++changes) {
    if (!watch(longest_silence, has_changed_or_ended))
      throw page_changed(site_, "busy", "the page stayed busy without a word");
    if (sight_.markdown == text) break;
    text = sight_.markdown;
    if (is_last) on_event_({text});
    take_breath(stop_);
  }
  // Without that sign, a pause cannot be told from the end.
  if (constexpr int streamed = 10; site_.busy && !saw_busy_ && changes >= streamed)
    throw page_changed(site_, "busy", "the reply grew, but the page never showed that it was writing");
  const providers::PageChat chat{sight_.url, sight_.replies, mark_of(text), random_id()};
  window_.last_replies[chat.url] = chat.id;
  if (is_last) on_event_({text, chat, std::ssize(request_.whole)});
}

// A long chat may show only its last replies, so that their number stands still.
bool Errand::has_reply() const {
  if (!before_ || sight_.markdown.empty()) return false;
  return sight_.replies > before_->replies ||
         (sight_.replies == before_->replies && mark_of(sight_.markdown) != mark_of(before_->markdown));
}

void Errand::look() {
  sight_ = window_.look(site_, stop_);
  saw_busy_ = saw_busy_ || sight_.is_busy;
  if (!before_ || sight_.obstacle || sight_.url == chat_url_ || !is_on_site(sight_.url, site_)) return;
  // A new chat gets its address with the first reply. Any other move is the user's, and shows a reply that is not ours.
  if (has_address_ && !sight_.is_busy && !is_disturbed_) throw browser::Gone("it was taken to another chat");
  chat_url_ = sight_.url;
  has_address_ = true;
}

bool Errand::watch(Duration patience, const std::function<bool()>& test) {
  const Clock::time_point deadline = Clock::now() + patience;
  for (Clock::time_point clear = Clock::now();; take_breath(stop_)) {
    look();
    if (test()) return true;
    // One may show for a moment while a page loads, or beside a reply that came all the same.
    if (!sight_.obstacle || (!is_disturbed_ && has_reply())) clear = Clock::now();
    const bool is_late = Clock::now() > deadline;
    if (const auto obstacle = sight_.obstacle; obstacle && (is_late || Clock::now() - clear > settle_))
      throw Blocked(*obstacle);
    if (is_late) return false;
  }
}

}  // namespace tenon::chat_page
