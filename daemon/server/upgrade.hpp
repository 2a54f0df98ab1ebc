#pragma once

#include "daemon/server/connection.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/succession.hpp"

namespace tenon::server {

// Replaces this daemon by a newer client's, in the same process: the lock, the socket and every connection stay open.
// That happens at the first moment when no command runs and all that the turns know is in their logs.
class Upgrade {
 public:
  Upgrade(const Parts& parts, const Connections& connections, std::function<Succession()> descriptors)
      : parts_(parts), connections_(connections), descriptors_(std::move(descriptors)) {}

  // Takes note of it if it is newer. No program is tried twice.
  void offer(const std::string& version, const std::string& program);

  // Does not return if the moment has come.
  void attempt();

  // While an upgrade waits, holds a turn that is between two steps a little while, for the others to get there.
  net::Task<> park(const session::Session& session);

 private:
  bool is_at_rest() const;
  Succession succession() const;
  net::Task<> keep_trying();

  const Parts& parts_;
  const Connections& connections_;
  std::function<Succession()> descriptors_;
  std::string version_;
  std::string program_;  // Empty while there is none to hand over to.
  std::set<std::string> tried_;
  std::set<const session::Session*> parked_;
  std::chrono::steady_clock::time_point parks_until_;
};

// The newer daemon's side. `connect` makes a connection of a descriptor.
void take_over(const Parts& parts, const Succession& succession, const std::function<Connection&(int)>& connect);

}  // namespace tenon::server
