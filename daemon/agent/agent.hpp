#pragma once

#include "daemon/agent/services.hpp"
#include "daemon/session/sessions.hpp"

namespace tenon::agent {

// Works through the prompts of every session, each session at its own pace.
class Agent {
 public:
  Agent(session::Sessions& sessions, Services services) : sessions_(sessions), services_(std::move(services)) {}

  // The prompt's turn starts when those before it have ended.
  void submit(const std::shared_ptr<session::Session>& session, session::Prompt prompt);

  // Starts on the queue, unless that is being done.
  void wake(const std::shared_ptr<session::Session>& session);
  // Goes on with the turn of a daemon that has handed over, and then with the queue.
  void resume(const std::shared_ptr<session::Session>& session, session::Prompt prompt);

  // Throws Error if a turn runs, or the files cannot follow.
  net::Task<> switch_branch(std::shared_ptr<session::Session> session, int id, bool restore_files);

  // Opens the connection that the session's next prompt will need. A failure is left for that prompt to meet.
  void warm_up(const session::Session& session, const std::shared_ptr<const session::Origin>& offered);

 private:
  net::Task<> work(std::shared_ptr<session::Session> session, std::optional<session::Prompt> resumed = {});
  net::Task<> connect(std::string model, fs::path cwd, std::string profile,
                      std::shared_ptr<const session::Origin> origin);

  session::Sessions& sessions_;
  Services services_;
  std::set<std::string> warming_;  // Model names.
};

}  // namespace tenon::agent
