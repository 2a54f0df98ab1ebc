#pragma once

#include <map>
#include <set>

#include "daemon/session/client.hpp"

namespace tenon::session {

// No id is used twice on a connection, even by the next daemon: a late answer must not approve another call.
inline QuestionId last_question = 0;

// The clients attached to a session, and the questions that wait for them.
// A question goes to all, and the first answer wins. With no client attached it waits for one.
class Audience {
 public:
  explicit Audience(std::string session) : session_(std::move(session)) {}

  void join(Client& client);
  void leave(Client& client);
  bool empty() const { return clients_.empty(); }
  std::size_t size() const { return clients_.size(); }

  void tell(const event::Event& event, Seq seq = 0, const Client* except = nullptr) const;

  // `on_answer` gets nothing once every attached client has passed, or the question is withdrawn.
  QuestionId ask(event::Question question, OnAnswer on_answer);
  void withdraw(QuestionId id);  // Unless it is settled.
  void withdraw_all();
  bool is_asked() const { return !questions_.empty(); }

 private:
  struct Pending {
    event::Question question;
    OnAnswer on_answer;
    std::set<Client*> asked;  // And yet to answer.
  };

  void put(QuestionId id, Client& client);
  void settle(QuestionId id, std::optional<event::Answer> answer);

  std::string session_;
  std::set<Client*> clients_;
  std::map<QuestionId, Pending> questions_;
};

}  // namespace tenon::session
