#include "daemon/gateway/outbox.hpp"

#include "daemon/gateway/text/pieces.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {

std::vector<std::string> Outbox::pieces_of(std::string_view text, std::size_t room) const {
  auto pieces = split(channel_->secrets.hidden(printable(text)), room, manners().escaped);
  std::erase_if(pieces, [](const std::string& piece) { return trim(piece).empty(); });
  return pieces;
}

void Outbox::say(std::string_view text) {
  constexpr std::size_t longest = 50'000;
  std::string shown(head(text, longest));
  if (text.size() > longest) shown += "\n[The rest is too long for a chat. `tenon attach` shows it.]";
  for (std::string& piece : pieces_of(shown, manners().room)) {
    const Ledger::Unsent unsent{chat_, random_id(), std::move(piece)};
    channel_->ledger.add_unsent(unsent);
    say_again(unsent);
  }
}

void Outbox::say_again(const Ledger::Unsent& unsent) {
  show(std::make_shared<Card>(Card{.post = {.text = unsent.text, .nonce = unsent.nonce}, .is_stored = true}));
}

void Outbox::wait_first() {
  if (!is_sending_) show(std::make_shared<Card>());
}

void Outbox::show(const CardPtr& card) {
  card->post.chat = chat_;
  if (!std::exchange(card->is_queued, true)) queue_.push_back(card);
  if (!std::exchange(is_sending_, true)) net::post([self = shared_from_this()] { net::spawn(send_all(self)); });
}

net::Task<> Outbox::send_all(std::shared_ptr<Outbox> self) {
  using namespace std::chrono_literals;
  const std::stop_token stop = self->channel_->closing.get_token();
  try {
    for (; !self->queue_.empty(); self->queue_.pop_front()) {
      const CardPtr card = self->queue_.front();
      for (auto wait = 1s;; wait = std::min(wait * 4, 60s)) {
        const bool is_done = co_await self->try_to_send(*card);
        if (card->on_tried) card->on_tried();
        if (is_done) break;
        co_await net::sleep(wait, stop);
      }
      if (card->is_stored) self->channel_->ledger.remove_unsent(card->post.nonce);
      co_await net::sleep(self->platform_->gap(self->chat_), stop);
    }
  } catch (const std::exception& error) {
    if (!stop.stop_requested()) self->channel_->report(error);
  }
  self->is_sending_ = false;
}

net::Task<bool> Outbox::try_to_send(Card& card) {
  co_await platform_->line->wait_to_post();
  card.is_queued = false;
  Post& post = card.post;
  if (post.text.empty() || post.text == card.sent_text || (!post.replaces.empty() && !manners().edits)) co_return true;
  if (post.nonce.empty()) post.nonce = random_id();
  const bool was_shown = std::exchange(card.is_shown, true);
  try {
    std::string text = post.text;  // It may change meanwhile.
    const Sent sent = co_await platform_->send(post);
    card.sent_text = std::move(text);
    if (post.replaces.empty()) post.replaces = sent.id;
    if (!card.place) card.place = sent.place;
    if (!card.is_stored) post.nonce.clear();
    if (channel_->state == "ready") channel_->problem.clear();
    co_return true;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    card.is_shown = was_shown;
    channel_->report(error);
    card.is_refused =
        dynamic_cast<const Refused*>(&error) != nullptr && dynamic_cast<const TokenRefused*>(&error) == nullptr;
    co_return card.is_refused;
  }
}

}  // namespace tenon::gateway
