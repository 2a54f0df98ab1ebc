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

  // Says so if the platform has refused it. `on_tried` is called whenever that may have changed.
  void show_first(std::string_view session, const std::function<void()>& on_tried);
  void lose(std::string_view post);

  // What it would answer the first question. Nothing for another's button, or for a message that merely came before.
  std::optional<event::Answer> answer_in(const Heard& heard) const;
  // Settles that question if it is the one that the sender was shown, and otherwise asks it again.
  void take(const Heard& heard, const event::Answer& answer);
  bool is_being_posted() const;  // Then it is not yet known which messages came before it.

  void doubt_all() { up_to_date_ = ""; }  // The chat has seen a question that it did not answer.
  void start_afresh() { up_to_date_.reset(); }

 private:
  struct Open {
    bool precedes(const Heard& heard) const;

    Asking asking;
    session::OnAnswer on_answer;
    std::string code;            // In its buttons. Unlike its id, no later daemon uses it again.
    std::vector<CardPtr> cards;  // Its pieces, of which the last has the buttons.
    bool is_refused = false;
  };

  void post(Open& open, const std::function<void()>& on_tried);
  void close(Open& open, std::string_view outcome);

  Outbox& outbox_;
  std::map<session::QuestionId, Open> open_;
  // After a question is gone, the only sender who is sure to know that. Another's words may still be meant for it.
  std::optional<std::string> up_to_date_;
};

}  // namespace tenon::gateway
