#pragma once

#include "tests/support/harness/peer.hpp"

namespace tenon::test {

struct TurnEnded {
  std::string stop;  // ACP's stop reason; "error" for v1's failed prompt too.
  std::string error;
};

// What a user would see of a session after these frames.
std::vector<std::string> transcript_of(const std::vector<Peek>& frames, std::string_view session);

// An ACP client of either version. It works on one session at a time.
class Client : public Peer {
 public:
  Client(Peer peer, int version, fs::path cwd);

  const std::string& session() const { return session_; }
  const std::string& new_session(const json::object& settings = {});
  void attach(const std::string& session, const json::object& replay_from = {{"type", "start"}});

  // Calls a method with the session's id added.
  Peek call_on_session(std::string_view method, json::object params = {});
  Peek set(std::string_view option, std::string_view value);

  // Opens a session first if there is none. `extra` goes into the parameters.
  void start_turn(std::string_view text, json::object extra = {});
  TurnEnded wait_for_turn_end();
  TurnEnded turn(std::string_view text);
  void cancel() const { notify("session/cancel", {{"sessionId", session_}}); }

  Peek wait_for_approval() { return wait_for("session/request_permission"); }
  void choose(Peek approval, std::string_view option) const;
  void approve(Peek approval) const { choose(approval, "allow"); }

  // These give the `update` of a session/update.
  Peek wait_for_update(std::string_view kind);
  std::vector<Peek> updates(std::string_view kind) const;

  // What a user would see by now, such as {"user: Hi", "thought: Hm.", "bash: completed", "agent: Done."}.
  std::vector<std::string> transcript() const;
  void wait_until_shown(std::string_view line);

 private:
  Match is_update(std::string_view kind) const;
  bool ends_turn(Peek frame) const;

  int version_;
  fs::path cwd_;
  std::string session_;
  std::deque<int> prompts_;  // Requests that have not been waited for.
};

}  // namespace tenon::test
