// One session's tabs, as the browser's events describe them.
#pragma once

#include <condition_variable>
#include <optional>
#include <set>

#include "daemon/browser/console.hpp"
#include "daemon/browser/devtools.hpp"

namespace tenon::browser {

class Access;

struct Tab {
  std::string id;  // Its main frame's too.
  std::string session;
  std::string url = "about:blank";
  bool has_failed = false;  // It shows the browser's own error page.
  bool is_loading = false;
  bool has_crashed = false;
  std::string dialog;  // One that waits for an answer, in words.
};

inline constexpr std::string_view world_name = "tenon";

// Where scripts run in a frame.
struct World {
  std::string session;
  std::string unique_id;
  std::int64_t id = 0;
  std::string origin;
};

// The thread that reads the pipe calls `take`. A Step uses the rest, under the mutex.
struct Tabs {
  Tabs(DevTools& devtools, std::string context, std::shared_ptr<Access> access, bool visible)
      : devtools(devtools), context(std::move(context)), access(std::move(access)), is_visible(visible) {}

  void take(const Message& event);
  Tab* find(std::string_view id);
  bool has_session(std::string_view session) const { return sessions_.contains(session); }

  DevTools& devtools;
  const std::string context;  // It has cookies and storage of its own.
  const std::shared_ptr<Access> access;
  const bool is_visible;

  std::mutex mutex;
  std::condition_variable_any changed;

  std::vector<Tab> open;
  std::string current;
  std::map<std::string, World> own_worlds;   // By frame. Pages cannot see into these, where snapshot.js runs.
  std::map<std::string, World> page_worlds;  //
  Console console;
  std::vector<std::string> news;  // For the model. They may hold a page's words.
  std::optional<World> chooser;   // The file input that asked last. Its id is the node's.
  std::string why_gone;

  struct Navigation {
    std::string session, request, tab, url;
    bool sends_form = false;
  };
  std::vector<Navigation> held;  // Until a step has put them to policy.

  // What a page that is not yet settled waits for, and until when at most.
  std::map<std::string, Clock::time_point> awaited;
  Clock::time_point last_cause;            // The start of the step, or of its last document.
  std::int64_t stirs = 0;                  // Counts what was ever awaited.
  std::map<std::string, int> times_asked;  // In this step, by address.
  bool is_in_step = false;

 private:
  void attach(Peek params);
  void detach(Peek params);
  void take_world(const Message& event);
  void take_request(const Message& event);
  void take_progress(std::string_view method, Peek params);
  void take_dialog(Tab& tab, Peek params);
  void await(const std::string& what, Clock::time_point deadline);
  void tell(std::string text);

  std::set<std::string, std::less<>> sessions_;  // Of tabs, frames and workers.
};

}  // namespace tenon::browser
