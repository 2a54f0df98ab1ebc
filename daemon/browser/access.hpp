// What a session's pages may reach. Every connection that they make is made here, so policy holds for all of them.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "daemon/browser/place.hpp"
#include "tools/shell/runner.hpp"
#include "tools/tool.hpp"

namespace tenon::policy {
struct Policy;
}

namespace tenon::browser {

// Any thread may use it.
class Access {
 public:
  // As of the session's latest call.
  struct Terms {
    std::shared_ptr<const policy::Policy> policy;
    tools::Runner::MakeSocket in_sandbox;
    Environment environment;
    bool has_confined_jobs = false;
  };
  void renew(Terms terms);

  // Has `authorize` ask the user for whatever opening that place needs, and remembers a yes. Throws what it does.
  using Authorize = std::function<void(const tools::Intent&)>;
  void clear_way(const Place& place, const Authorize& authorize);
  void take_approval(const Place& place);  // Of the call that is running.
  // The same for more than looking, such as a click on a page from there.
  void clear_acting(const Place& place, const Authorize& authorize);

  bool is_denied(const std::string& host) const;
  bool may_load(const fs::path& file);

  // To the sandbox's server on that port if there is one, and else as any program would. Nothing if it may not or
  // cannot. Blocks.
  Fd connect(const Place& place);
  std::string why_unreachable(const Place& place) const;

  // The hosts and files that pages were kept from since the last time.
  std::set<std::string> take_withheld();

 private:
  std::shared_ptr<const Terms> terms() const;
  bool admits(const std::string& host) const;
  bool withholds(const std::string& host);
  Fd connect_in_sandbox(const Place& place) const;
  Fd connect_outside(const Place& place);

  mutable std::mutex mutex_;
  std::shared_ptr<const Terms> terms_;
  std::set<std::string> approved_;  // Hosts, and files by their real paths.
  std::set<std::string> acted_on_;  // With the user's approval.
  std::set<std::string> withheld_;
  std::map<std::string, std::string> failures_;  // By authority.
};

}  // namespace tenon::browser
