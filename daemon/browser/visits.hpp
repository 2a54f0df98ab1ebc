// The browser that sessions share, and each session's part of it. Nothing here exists before the first call.
#pragma once

#include "daemon/browser/proxy.hpp"
#include "daemon/browser/sight.hpp"

namespace tenon::browser {

class Shared;

// A session's pages, with what it has approved and seen. One call at a time uses it.
class Visit {
 public:
  Visit() : proxy_(access) {}
  ~Visit();

  // Starts the browser, or starts it again, if need be. Profiles are made below `launch.profile`.
  std::shared_ptr<Tabs> tabs(const Launch& launch, const std::stop_token& stop);

  bool has_begun() const { return browser_ != nullptr; }

  const std::shared_ptr<Access> access = std::make_shared<Access>();
  Sight sight;
  std::string last_url;
  std::string lost_to;  // Why its pages are gone, until the model has been told.

 private:
  void drop_tabs();

  Proxy proxy_;
  std::shared_ptr<Shared> browser_;
  std::shared_ptr<Tabs> tabs_;
};

// The session's visit, new if need be. It ends when nobody has held it for `idle`, unless that is zero.
std::shared_ptr<Visit> visit_of(const std::string& session, std::chrono::seconds idle);

// False if it has none. A call that is using it runs to its end. Blocks.
bool end_visit(const std::string& session);

}  // namespace tenon::browser
