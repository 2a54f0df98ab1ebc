#pragma once

#include <deque>
#include <list>
#include <memory>
#include <stop_token>

#include "daemon/session/audience.hpp"
#include "protocol/types/json.hpp"

namespace tenon::method {
struct QueueChanged;
}

namespace tenon::storage {
class Database;
}

namespace tenon::session {

// Whoever waits for a prompt. Either `refused` is called, or `accepted` (its message is in the log) and then `ended`.
struct Sender {
  std::function<bool()> is_there = [] { return false; };
  std::function<void(const std::exception&)> refused = [](const std::exception&) {};
  std::function<void(const std::string& message_id)> accepted = [](const std::string&) {};
  std::function<void(const TurnEnd&)> ended = [](const TurnEnd&) {};
  std::weak_ptr<const Client> no_echo;  // Set if it shows the message by itself.
};

// How far a turn is from its limits. It is kept here so that a daemon which takes over knows.
struct Pace {
  int steps = 0;
  int allowed_steps = 0;  // What the user has let pass.
  double allowed_cost = 0;
  std::optional<std::string> pause;  // Why the user is being asked whether it goes on.
};
BOOST_DESCRIBE_STRUCT(Pace, (), (steps, allowed_steps, allowed_cost, pause))

struct Prompt {
  UserMessage message;
  bool unattended = false;
  json::value output_schema;
  std::vector<Setting> settings;
  std::optional<std::string> replaces;  // The message that it branches off before.
  bool restore_files = false;
  std::optional<std::string> problem;  // Why it was refused, when nobody heard. It is held until it is sent again.
  std::optional<Pace> pace;            // Once its turn runs.

  std::shared_ptr<const Origin> origin;  // Null after a restart, which holds it until a client brings one.
  Sender sender;
  std::optional<std::string> compacts;  // It is no message, but asks for a compaction with this focus.
  std::optional<std::string> crew;      // What comes before the model: "deep", "team ROLES" or "merge WORKTREE".
  bool stored = false;
};
BOOST_DESCRIBE_STRUCT(Prompt, (),
                      (message, unattended, output_schema, settings, replaces, restore_files, problem, pace))

// A session's prompts: the one whose turn is running, and the queue of those that wait. The queue is stored, and every
// change to it is told to the clients. A prompt stays in the store until its message is in the log.
class Prompts {
 public:
  Prompts(storage::Database& database, std::string session, const Audience& audience)
      : database_(database), session_(std::move(session)), audience_(audience) {}

  void load();

  void add(Prompt prompt);
  // Gives the held prompts an origin. `refused_too`: also lets those go that were refused before.
  void release(const std::shared_ptr<const Origin>& origin, bool refused_too);

  // True if nothing was being worked on. The caller must then call `next` until that has nothing.
  [[nodiscard]] bool claim();
  // Ends the running turn's claim, and starts the next. With nothing left, the session is idle.
  std::optional<Prompt> next();

  // What must be known of the running prompt to go on with its turn, and the way back after `claim`.
  const Prompt& running() const { return running_; }
  void resume(const Prompt& prompt);
  Pace& pace() { return running_.pace ? *running_.pace : running_.pace.emplace(); }

  bool has_next() const;
  bool has_steer() const;
  std::optional<Prompt> take_steer();

  // One of these ends each prompt that was taken. `forget` belongs in the transaction that logs its message.
  void forget(const Prompt& prompt);
  bool refuse(Prompt prompt, const std::exception& error);  // True if it is held, as nobody heard.

  // The senders of the messages in the running turn.
  void follow(Sender sender) { followers_.push_back(std::move(sender)); }
  void end_turn(const TurnEnd& end);

  bool busy() const { return busy_; }
  std::stop_token stop_token() const { return stop_.get_token(); }
  const std::deque<Prompt>& waiting() const { return waiting_; }
  method::QueueChanged shown() const;

  // Throws NotFound if it does not wait.
  void edit(const std::string& message_id, const std::function<void(Prompt&)>& change, std::optional<int> position);
  // For a daemon that takes over. False if it does not wait.
  bool reconnect(const std::string& message_id, const std::function<void(Prompt&)>& change);

  bool withdraw(const std::string& message_id);  // False if it does not wait.
  void cancel(const std::string& message_id);    // Waiting or running.
  void cancel_all();  // A message whose sender has left is held, as nobody would know that it is gone.
  void withdraw_all();
  void suspend();  // As the daemon stops: interrupts the turn, and leaves the queue in the store.
  void when_idle(std::function<void()> callback);

  std::list<std::stop_source> answering;  // The commands that are being answered at once. `cancel_all` stops them too.

 private:
  std::deque<Prompt>::iterator find(const std::string& message_id);
  std::optional<Prompt> take(const std::deque<Prompt>::iterator& found);
  void save(Prompt& prompt);
  void hold(Prompt& prompt, std::string why);
  void announce() const;

  storage::Database& database_;
  std::string session_;
  const Audience& audience_;
  std::deque<Prompt> waiting_;
  Prompt running_;
  std::vector<Sender> followers_;
  bool busy_ = false;
  bool suspended_ = false;
  std::stop_source stop_;
  std::vector<std::function<void()>> on_idle_;
};

}  // namespace tenon::session
