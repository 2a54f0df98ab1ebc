#include "daemon/gateway/questions.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::gateway {

void Questions::add(session::QuestionId id, Asking asking, session::OnAnswer on_answer) {
  open_.emplace(id, Open{std::move(asking), std::move(on_answer), random_id() + ':'});
}

void Questions::withdraw(session::QuestionId id) {
  if (const auto open = open_.extract(id)) close(open.mapped(), "no longer asked");
}

void Questions::show_first() {
  constexpr std::size_t room_for_outcome = 200;
  if (open_.empty() || open_.begin()->second.card) return;
  Open& open = open_.begin()->second;
  const auto& offers = open.asking.offers;
  const std::string text = open.asking.text + "\n\n" + open.asking.how;
  std::vector<CardPtr> cards;
  for (std::string& piece : outbox_.pieces_of(text, outbox_.manners().room_beside_buttons - room_for_outcome))
    cards.push_back(std::make_shared<Card>(Card{.post = {.text = std::move(piece)}}));
  open.card = cards.back();
  for (std::size_t n = 1; n <= offers.size() && offers.size() <= outbox_.manners().buttons; ++n)
    open.card->post.buttons.push_back({fmt::format("{}. {}", n, offers[n - 1].label), open.code + std::to_string(n)});
  for (const CardPtr& card : cards) outbox_.show(card);
}

std::optional<event::Answer> Questions::answer_in(const Heard& heard) const {
  if (open_.empty()) return std::nullopt;
  const Open& open = open_.begin()->second;
  if (!open.card || !open.card->is_shown || (heard.is_press && !heard.text.starts_with(open.code))) return std::nullopt;
  return open.asking.answer_in(std::string_view(heard.text).substr(heard.is_press ? open.code.size() : 0));
}

void Questions::settle(const event::Answer& answer) {
  const Open open = std::move(open_.extract(open_.begin()).mapped());
  close(open, open.asking.label_of(answer));
  open.on_answer(answer);
}

void Questions::close(const Open& open, std::string_view outcome) {
  if (!open.card) return;
  Post& post = open.card->post;
  post.buttons.clear();
  if (post.text.ends_with(open.asking.how)) post.text.resize(post.text.size() - open.asking.how.size());
  const std::string text = fmt::format("{}\n→ {}", trim(post.text), outcome);
  post.text = open.card->is_shown ? outbox_.pieces_of(text, outbox_.manners().room).front() : "";
  if (outbox_.manners().edits) outbox_.show(open.card);
}

}  // namespace tenon::gateway
