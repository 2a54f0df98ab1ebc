#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/error.hpp"

namespace tenon::session {

// Every session: those in memory, and the rest in the store.
class Sessions {
 public:
  using Live = std::map<std::string, std::shared_ptr<Session>>;

  explicit Sessions(storage::Store& store) : store_(store) {}

  std::shared_ptr<Session> create(const fs::path& cwd, const std::vector<Setting>& settings,
                                  std::shared_ptr<const Origin> origin);

  // Throws NotFound.
  std::shared_ptr<Session> get(const std::string& id);

  // Stops its work, then deletes it. `done` gets the error, if there is one.
  void remove(const std::string& id, std::function<void(const std::exception*)> done);

  // Lets go of sessions that nobody holds and that have no jobs. Only their origins stay in memory.
  void sweep();

  const Live& live() const { return live_; }

  std::function<void(const std::string& id)> on_removed;

 private:
  std::shared_ptr<Session> load(storage::SessionRow row);
  void report_job(const std::string& id, const std::string& report);

  storage::Store& store_;
  Live live_;
  std::set<std::string> removing_;
  std::map<std::string, std::shared_ptr<const Origin>> origins_;
};

}  // namespace tenon::session
