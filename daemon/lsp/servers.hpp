#pragma once

#include "daemon/lsp/server.hpp"

namespace tenon::context {
class Editors;
}

namespace tenon::session {
class Sessions;
}

namespace tenon::lsp {

// All language servers of the daemon. Any thread may use it, and nothing here blocks.
class Servers {
 public:
  // Starts it unless it runs. Throws Error if it keeps failing.
  std::shared_ptr<Server> get(Launch launch);

  std::vector<std::shared_ptr<Server>> in(const fs::path& project);  // Those that have ended, too.
  void stop_if(const std::function<bool(const Launch&)>& is_meant);  // And forgets their failures.

  // Set when the daemon starts.
  session::Sessions* sessions = nullptr;  // Only on the loop.
  std::shared_ptr<context::Editors> editors;

 private:
  struct Slot {
    std::shared_ptr<Server> server;
    std::vector<Clock::time_point> restarts;  // After a failure.
  };

  void make_room();

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;  // By their launch.
};

Servers& servers();

}  // namespace tenon::lsp
