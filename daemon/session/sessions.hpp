#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/error.hpp"

namespace tenon::session {

// Every session: those in memory, and the rest in the store.
class Sessions {
 public:
  using Live = std::map<std::string, std::shared_ptr<Session>>;

  explicit Sessions(storage::Store& store) : store_(store) {}

  // With the setting "parent", it is a sub-agent of that session.
  std::shared_ptr<Session> create(const fs::path& cwd, const std::vector<Setting>& settings,
                                  std::shared_ptr<const Origin> origin);

  // These throw NotFound.
  std::shared_ptr<Session> get(const std::string& id);
  storage::SessionRow row(const std::string& id);  // Does not load it.
  // The same from a daemon that has handed over, whose turn goes on.
  std::shared_ptr<Session> take_over(const std::string& id);

  // A new session with this one's line, up to its `fork_point`.
  std::shared_ptr<Session> fork(const Session& source, const std::optional<std::string>& message,
                                std::shared_ptr<const Origin> origin);

  // Gives a session another folder, which is absolute and has its links resolved. Throws Error while it is at work.
  void move(const std::string& id, const fs::path& cwd);

  // Stops its work, then deletes it with its sub-agents. `done` gets the error, if there is one.
  void remove(const std::string& id, std::function<void(const std::exception*)> done);

  // Lets go of sessions that nobody holds and that have no jobs. Only their origins stay in memory.
  void sweep();

  const Live& live() const { return live_; }

  // Of the sessions that are not in memory.
  std::map<std::string, std::shared_ptr<const Origin>> origins;

  std::function<void(const Session&)> on_change;                // Of what a list of sessions shows.
  std::function<void(const storage::SessionRow&)> on_imported;  // That is not loaded.
  std::function<void(const Session&, const event::Event&)> tell_watchers;
  std::function<void(const std::string& id)> on_removed;
  std::function<void()> on_swept;

 private:
  std::shared_ptr<Session> load(storage::SessionRow row);
  std::shared_ptr<Session> keep(const std::shared_ptr<Session>& session);
  void erase(const std::string& id);
  void report_job(const std::string& id, const std::string& report);

  storage::Store& store_;
  Live live_;
  std::set<std::string> removing_;
};

}  // namespace tenon::session
