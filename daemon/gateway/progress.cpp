#include "daemon/gateway/progress.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::gateway {

void Progress::add_step(std::string_view title) {
  constexpr std::size_t most = 6;
  ++steps_;
  notice_.clear();
  latest_.push_back(summary(title, 100));
  if (latest_.size() > most) latest_.pop_front();
}

void Progress::set_notice(std::string_view text) { notice_ = summary(text, 200); }

void Progress::show(Outbox& outbox) { put(outbox, "Working…"); }

void Progress::end(Outbox& outbox, Stop stop) {
  notice_.clear();
  if (card_ && !card_->is_shown && (steps_ == 0 || !outbox.manners().edits)) {
    card_->post.text.clear();
  } else if (card_ && outbox.manners().edits) {
    const char* verb = stop == Stop::end ? "Done" : "Ended";
    put(outbox, steps_ == 0 ? fmt::format("{}.", verb) : fmt::format("{} after {}.", verb, counted(steps_, "step")));
  }
  *this = {};
}

void Progress::put(Outbox& outbox, const std::string& heading) {
  std::string text = heading;
  for (const std::string& step : latest_) text += "\n• " + step;
  if (!notice_.empty()) text += '\n' + notice_;
  text = outbox.pieces_of(text, outbox.manners().room).front();
  if (card_ && card_->post.text == text) return;
  if (!outbox.manners().edits) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_post_) return;
    next_post_ = now + std::chrono::minutes(1);
    card_.reset();
  }
  if (!card_) card_ = std::make_shared<Card>(Card{.post = {.is_quiet = true}});
  card_->post.text = std::move(text);
  outbox.show(card_);
}

}  // namespace tenon::gateway
