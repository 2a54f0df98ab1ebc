#pragma once

#include "clients/cli/questions.hpp"
#include "clients/cli/turn_view.hpp"

namespace tenon::cli {

// Shows a session's turn as it goes, and puts its questions to the user.
class Follower {
 public:
  Follower(Client& client, TurnView& view, std::string session, bool attended)
      : client_(client), view_(view), session_(std::move(session)), attended_(attended), questions_(client) {}

  // Sends a prompt and follows its turn to the end. Ctrl-C interrupts the turn, unless the prompt only steers it.
  TurnEnd send(method::Prompt prompt);

  // Follows a session that has been resumed until it has nothing left to do. Ctrl-C only leaves.
  TurnEnd watch();

  bool interrupted() const { return interrupted_; }

 private:
  TurnEnd follow(const Fd& interrupts);
  void cancel();
  std::optional<TurnEnd> handle(rpc::Message message);
  void take_question(rpc::Message message);
  void take_earlier_questions();
  std::optional<TurnEnd> take_answer(const rpc::Message& message);
  std::optional<TurnEnd> take_update(Peek params);

  Client& client_;
  TurnView& view_;
  std::string session_;
  bool attended_;
  Questions questions_;
  std::optional<std::int64_t> request_;  // Of the prompt.
  bool leaves_it_ = false;               // It runs in the background.
  bool started_ = false;
  bool interrupted_ = false;
  bool more_waits_ = false;
  bool steers_ = false;
  std::optional<std::size_t> queue_length_;
  bool resumed_ = false;  // The next state is the one that it had before the prompt.
  // Questions that were waiting already. They concern this client only once its prompt has to wait for them.
  std::optional<std::vector<rpc::Message>> earlier_questions_;
};

// Follows a session that has been resumed, and gives the exit status.
int watch_to_end(Client& client, TurnView& view, const std::string& session);

// Throws Error, with what to tell the user.
void throw_unless_normal(const TurnEnd& end);

}  // namespace tenon::cli
