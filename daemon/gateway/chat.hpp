#pragma once

#include "daemon/gateway/progress.hpp"
#include "daemon/gateway/questions.hpp"

namespace tenon::gateway {

// One conversation on a platform. It is a client of its session for as long as that works on what it has asked for.
// What it tells is read from the session's log, so that nothing is lost or told twice when the daemon is replaced.
class Chat final : public session::Client, public std::enable_shared_from_this<Chat> {
 public:
  Chat(const std::shared_ptr<Channel>& channel, std::shared_ptr<Platform> platform, const std::string& id)
      : outbox(std::make_shared<Outbox>(channel, std::move(platform), id)), channel_(channel), id_(id) {}
  Chat(const Chat&) = delete;
  Chat& operator=(const Chat&) = delete;
  ~Chat() override { leave(); }

  void hear(const Heard& heard);  // From a listed sender, for the first time.
  void lose(std::string_view post);
  void take_up(const SessionPtr& session, Seq told);
  bool is_at_rest() const { return !session_ && held_.empty() && !outbox->is_sending(); }

  void tell(std::string_view session, const event::Event& event, Seq seq) override;
  bool ask(std::string_view session, session::QuestionId id, const event::Question& question,
           session::OnAnswer on_answer) override;
  void withdraw(session::QuestionId id) override;

  const std::shared_ptr<Outbox> outbox;

 private:
  void act_on(const Heard& heard);
  void prompt(const Heard& heard);
  void obey(const ChatCommand& command);
  session::Sender sender();

  void follow(const SessionPtr& session, Seq told);
  void leave();
  void stir();
  void update();
  void catch_up();
  static net::Task<> tick(std::weak_ptr<Chat> weak, std::stop_token left);

  std::shared_ptr<Channel> channel_;
  std::string id_;
  SessionPtr session_;  // Null unless it is followed.
  Seq told_ = 0;
  std::stop_source left_;
  bool is_stirred_ = false;
  bool awaits_idle_ = false;
  Progress progress_;
  Questions questions_{*outbox};
  std::vector<Heard> held_;  // Answers that came while their question was being posted.
};

}  // namespace tenon::gateway
