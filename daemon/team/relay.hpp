#pragma once

#include "daemon/session/session.hpp"

namespace tenon::team {

// A client of one session that puts its questions to another's clients. On the loop.
class Relay final : public session::Client, public std::enable_shared_from_this<Relay> {
 public:
  // `label` says who asks. `on_step` gets a line for each of its calls and notices.
  Relay(std::shared_ptr<session::Session> from, std::shared_ptr<session::Session> to, std::string label,
        std::function<void(std::string)> on_step);
  ~Relay() override;

  void tell(std::string_view session, const event::Event& event, Seq seq) override;
  bool ask(std::string_view session, session::QuestionId id, const event::Question& question,
           session::OnAnswer on_answer) override;
  void withdraw(session::QuestionId id) override;

 private:
  event::Question labelled(event::Question question);

  std::shared_ptr<session::Session> from_, to_;
  std::string label_;
  std::function<void(std::string)> on_step_;
  std::map<session::QuestionId, session::QuestionId> passed_on_;
  std::map<std::string, std::string> cards_;  // The ids that its calls have there.
};

}  // namespace tenon::team
