#pragma once

#include "daemon/gateway/outbox.hpp"
#include "daemon/gateway/text/wording.hpp"

namespace tenon::gateway {

// A session's open questions, which a chat is asked one at a time.
class Questions {
 public:
  explicit Questions(Outbox& outbox) : outbox_(outbox) {}

  void add(session::QuestionId id, Asking asking, session::OnAnswer on_answer);
  void withdraw(session::QuestionId id);
  bool empty() const { return open_.empty(); }

  void show_first();

  // Nothing unless it answers the question that the chat has been shown. A button answers only its own.
  std::optional<event::Answer> answer_in(const Heard& heard) const;
  void settle(const event::Answer& answer);

 private:
  struct Open {
    Asking asking;
    session::OnAnswer on_answer;
    std::string code;  // In its buttons. Unlike its id, no later daemon uses it again.
    CardPtr card;
  };

  void close(const Open& open, std::string_view outcome);

  Outbox& outbox_;
  std::map<session::QuestionId, Open> open_;
};

}  // namespace tenon::gateway
