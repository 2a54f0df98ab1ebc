// The session that is shown: what the daemon has told of it, kept up across restarts of the daemon.
#pragma once

#include "clients/tui/layout/standing.hpp"
#include "clients/tui/layout/transcript.hpp"
#include "clients/tui/link.hpp"

namespace tenon::tui {

class Session {
 public:
  using Settings = method::NewSession::Settings;

  explicit Session(const Home& home);

  // Each leaves the session before, which runs on. They throw Error.
  void create(const Settings& settings);
  void open(const std::string& session, int messages = 50);
  void go_to(const std::string& session, const std::string& title, const std::string& folder);  // Under its title.

  void send(method::Prompt prompt, const Link::Failed& failed = {});
  void send_command(std::string_view text);
  void set(const std::string& option, const std::string& value);
  void interrupt();
  Settings settings() const;

  struct Asked {
    std::string id, text;
    Seq seq = 0;
  };
  // What the user has sent in any session, newest first.
  std::vector<Asked> prompts_of(const std::string& session);

  // When the link is readable. If the daemon dies in a turn it is started again; if it was idle, it is left stopped.
  void receive();
  // Hands on what has been received, and looks for a daemon that has come back. Errors become notes.
  void catch_up();
  void attempt(const std::function<void()>& work);

  std::string id;
  std::string cwd;
  Link link;
  Transcript transcript;
  Standing standing;

  std::function<void(rpc::Message)> on_message;  // Questions, and the events that are not handled here.
  std::function<void()> on_turn_end;
  std::function<void()> on_questions_void;

 private:
  void start_over(std::string session);
  void resume();
  void hear(rpc::Message message);
  void count_jobs();
  void take_update(Peek params);

  Seq last_ = 0;
  int restarts_ = 0;      // Left to try.
  std::string answered_;  // A slash command whose answer is shown already, and will come again as a message.
  bool skips_answer_ = false;
};

}  // namespace tenon::tui
