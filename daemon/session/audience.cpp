#include "daemon/session/audience.hpp"

namespace tenon::session {

void Audience::join(Client& client) {
  if (!clients_.insert(&client).second) return;
  for (const auto& [id, pending] : questions_) {
    put(id, client);
    if (pending.asked.contains(&client)) continue;
    client.tell(session_, event::Notice{"A question waits that this client cannot show. `tenon attach` answers it."},
                0);
  }
}

void Audience::leave(Client& client) {
  clients_.erase(&client);
  for (auto& [id, pending] : questions_) {
    if (pending.asked.erase(&client) > 0) client.withdraw(id);
  }
}

void Audience::tell(const event::Event& event, Seq seq, const Client* except) const {
  for (Client* client : clients_) {
    if (client != except) client->tell(session_, event, seq);
  }
}

QuestionId Audience::ask(event::Question question, OnAnswer on_answer) {
  const QuestionId id = ++last_question;
  questions_[id] = {std::move(question), std::move(on_answer)};
  for (Client* client : clients_) put(id, *client);
  if (!clients_.empty() && questions_.at(id).asked.empty()) settle(id, std::nullopt);
  return id;
}

void Audience::withdraw(QuestionId id) {
  if (questions_.contains(id)) settle(id, std::nullopt);
}

void Audience::withdraw_all() {
  while (!questions_.empty()) settle(questions_.begin()->first, std::nullopt);
}

void Audience::put(QuestionId id, Client& client) {
  Pending& pending = questions_.at(id);
  const auto on_answer = [this, id, &client](std::optional<event::Answer> answer) {
    std::set<Client*>& asked = questions_.at(id).asked;
    asked.erase(&client);
    if (answer || asked.empty()) settle(id, std::move(answer));
  };
  if (client.ask(session_, id, pending.question, on_answer)) pending.asked.insert(&client);
}

void Audience::settle(QuestionId id, std::optional<event::Answer> answer) {
  const Pending pending = std::move(questions_.extract(id).mapped());
  for (Client* client : pending.asked) client->withdraw(id);
  pending.on_answer(std::move(answer));
}

}  // namespace tenon::session
