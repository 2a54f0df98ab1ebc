#include "daemon/team/relay.hpp"

#include "protocol/net/loop.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {

Relay::Relay(std::shared_ptr<session::Session> from, std::shared_ptr<session::Session> to, std::string label,
             std::function<void(std::string)> on_step)
    : from_(std::move(from)), to_(std::move(to)), label_(std::move(label)), on_step_(std::move(on_step)) {}

Relay::~Relay() { from_->audience.leave(*this); }

void Relay::tell(std::string_view /*session*/, const event::Event& event, Seq /*seq*/) {
  if (const auto* call = std::get_if<event::CallMade>(&event)) on_step_(label_ + ": " + call->title);
  if (const auto* notice = std::get_if<event::Notice>(&event)) on_step_(label_ + ": " + notice->text);
  if (const auto* result = std::get_if<ToolResult>(&event)) {
    const auto card = cards_.extract(result->call);
    if (!card) return;
    ToolResult shown = *result;
    shown.call = card.mapped();
    to_->audience.tell(shown);
  }
}

event::Question Relay::labelled(event::Question question) {
  std::visit(Overloaded{[&](event::Permission& permission) {
                          event::CallMade& call = permission.call;
                          call.id = cards_.try_emplace(call.id, "call_" + random_id()).first->second;
                          call.title.insert(0, label_ + ": ");
                          permission.details +=
                              (permission.details.empty() ? "Asked by " : "\nAsked by ") + label_ + '.';
                          to_->audience.tell(call);
                        },
                        [&](event::Confirmation& confirmation) { confirmation.title.insert(0, label_ + ": "); },
                        [&](event::Inquiry& inquiry) {
                          inquiry.call.clear();
                          inquiry.text.insert(0, label_ + ": ");
                        }},
             question);
  return question;
}

bool Relay::ask(std::string_view /*session*/, session::QuestionId id, const event::Question& question,
                session::OnAnswer on_answer) {
  passed_on_[id] = to_->ask(labelled(question), [self = weak_from_this(), id, on_answer](auto answer) {
    // Later, as it may be settled before this returns.
    net::post([self, id, on_answer, answer = std::move(answer)] {
      if (const auto relay = self.lock(); relay && relay->passed_on_.erase(id) > 0) on_answer(answer);
    });
  });
  return true;
}

void Relay::withdraw(session::QuestionId id) {
  if (const auto passed = passed_on_.extract(id)) to_->audience.withdraw(passed.mapped());
}

}  // namespace tenon::team
