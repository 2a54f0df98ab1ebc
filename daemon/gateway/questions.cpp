#include "daemon/gateway/questions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::gateway {

void Questions::add(session::QuestionId id, Asking asking, session::OnAnswer on_answer) {
  open_.emplace(id, Open{std::move(asking), std::move(on_answer), random_id() + ':'});
}

void Questions::withdraw(session::QuestionId id) {
  const auto open = open_.extract(id);
  if (!open) return;
  close(open.mapped(), "no longer asked");
  doubt_all();
}

void Questions::show_first(std::string_view session, const std::function<void()>& on_tried) {
  if (open_.empty()) return;
  Open& open = open_.begin()->second;
  if (open.cards.empty() && !open.is_refused) post(open, on_tried);
  if (std::ranges::none_of(open.cards, &Card::is_refused)) return;
  close(open, "not shown in full");
  open.is_refused = true;
  open.code = random_id() + ':';
  // With none of the question's words, which may be what was refused.
  outbox_.say(
      fmt::format("The turn waits for the answer to a question that could not be posted here. "
                  "`tenon attach {}` shows it. /stop interrupts the turn.",
                  session));
}

void Questions::lose(std::string_view post) {
  if (open_.empty()) return;
  for (const CardPtr& card : open_.begin()->second.cards)
    card->is_refused |= card->place && card->post.replaces == post;
}

void Questions::post(Open& open, const std::function<void()>& on_tried) {
  constexpr std::size_t room_for_outcome = 200;
  const auto& offers = open.asking.offers;
  const std::string text = open.asking.text + "\n\n" + open.asking.how;
  for (std::string& piece : outbox_.pieces_of(text, outbox_.manners().room_beside_buttons - room_for_outcome))
    open.cards.push_back(std::make_shared<Card>(Card{.post = {.text = std::move(piece)}, .on_tried = on_tried}));
  Post& last = open.cards.back()->post;
  last.asks = true;
  for (std::size_t n = 1; n <= offers.size() && offers.size() <= outbox_.manners().buttons; ++n)
    last.buttons.push_back({fmt::format("{}. {}", n, offers[n - 1].label), open.code + std::to_string(n)});
  for (const CardPtr& card : open.cards) outbox_.show(card);
}

bool Questions::Open::precedes(const Heard& heard) const {
  return !cards.empty() && heard.place > cards.back()->place.value_or(heard.place);
}

bool Questions::is_being_posted() const {
  if (open_.empty()) return false;
  const auto& cards = open_.begin()->second.cards;
  return !cards.empty() && cards.back()->is_shown && !cards.back()->place;
}

std::optional<event::Answer> Questions::answer_in(const Heard& heard) const {
  if (open_.empty()) return std::nullopt;
  const Open& open = open_.begin()->second;
  if (heard.is_press && !heard.text.starts_with(open.code)) return std::nullopt;
  if (!heard.is_press && open.asking.takes_any_words && !open.precedes(heard) && !is_being_posted())
    return std::nullopt;
  return open.asking.answer_in(std::string_view(heard.text).substr(heard.is_press ? open.code.size() : 0));
}

void Questions::take(const Heard& heard, const event::Answer& answer) {
  Open& first = open_.begin()->second;
  const bool is_meant = heard.is_press || (first.precedes(heard) && up_to_date_.value_or(heard.sender) == heard.sender);
  up_to_date_ = heard.sender;
  if (is_meant && std::ranges::none_of(first.cards, &Card::is_refused)) {
    Open open = std::move(open_.extract(open_.begin()).mapped());
    close(open, open.asking.label_of(answer));
    return open.on_answer(answer);
  }
  close(first, "asked again below");
  first.is_refused = false;
  outbox_.say("That answer was not counted, as you may not have seen the question that is open now.");
}

void Questions::close(Open& open, std::string_view outcome) {
  const std::vector<CardPtr> cards = std::exchange(open.cards, {});
  for (const CardPtr& card : cards) {
    if (!card->is_shown) card->post.text.clear();
  }
  if (cards.empty() || !cards.back()->is_shown) return;
  Post& post = cards.back()->post;
  post.buttons.clear();
  if (post.text.ends_with(open.asking.how)) post.text.resize(post.text.size() - open.asking.how.size());
  const std::string text = fmt::format("{}\n→ {}", trim(post.text), outcome);
  post.text = outbox_.pieces_of(text, outbox_.manners().room).front();
  if (outbox_.manners().edits) outbox_.show(cards.back());
}

}  // namespace tenon::gateway
