#pragma once

#include <deque>

#include "daemon/hooks/answer.hpp"
#include "daemon/hooks/scratch.hpp"
#include "daemon/hooks/transcript.hpp"
#include "protocol/net/async.hpp"

namespace tenon::hooks {

class Stays;

// A session that has hooks, from its first turn until nobody is attached and nothing runs. It keeps the session in
// memory, as do the hooks that run in the background. It belongs to the loop.
class Stay : public std::enable_shared_from_this<Stay> {
 public:
  Stay(Stays& stays, const Home& home, std::shared_ptr<session::Session> session);

  // On a worker. Runs them side by side, and shows the user their notices. Throws Cancelled.
  Answer run(const std::vector<Selected>& hooks, const Event& event, const std::stop_token& stop);

  // For what happens between turns too, and that no hook can change. The settings are read anew.
  void announce(Event event);
  bool listens_for(std::string_view event) const { return events_.contains(event); }

  // Names those that will not run, once.
  void take_settings(const config::Config& config);

  // On a worker: what SessionStart hooks have exported through CLAUDE_ENV_FILE. Throws Cancelled.
  std::map<std::string, std::string> exported(const std::stop_token& stop);

  bool is_of_child() const { return !session->state().setting("parent").empty(); }
  std::string agent_type() const;

  const std::shared_ptr<session::Session> session;
  bool started = false;
  std::map<std::string, std::string> variables;
  std::vector<std::string> context;  // For the model, with the next message.
  event::Activity activity = event::Activity::idle;
  std::stop_source idleness;  // Stopped when a turn starts.
  std::stop_source deleted;

 private:
  class Place;

  std::string input_for(const Event& event) const;
  tools::Command command_for(const Selected& hook) const;
  Answer run_one(const Selected& hook, const std::string& input, const std::stop_token& stop);

  static net::Task<> run_apart(std::shared_ptr<Stay> stay, Selected hook, std::string input, std::stop_token turn);
  static net::Task<> run_announced(std::shared_ptr<Stay> stay, Event event);
  static net::Task<> let_linger(std::shared_ptr<Stay> stay, std::shared_ptr<tools::Process> process);

  Stays& stays_;
  const Home& home_;
  fs::path project_;  // Where its settings are, and the scripts that were trusted with them.
  Scratch scratch_;
  Transcript transcript_;
  std::set<std::string, std::less<>> events_;
  std::set<std::string> named_;       // Problems.
  std::size_t apart_ = 0;             // Hooks that run in the background, or wait to.
  std::deque<net::Signal*> waiting_;  // For one of those to end.
};

}  // namespace tenon::hooks
