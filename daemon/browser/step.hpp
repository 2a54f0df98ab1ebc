// One call's use of a session's tabs: commands that a dialog, a crash or a question may interrupt, and waiting.
#pragma once

#include "daemon/browser/access.hpp"
#include "daemon/browser/tabs.hpp"

namespace tenon::browser {

// Its text may hold a page's words.
struct PageError : Error {
  using Error::Error;
};

// The document went away under a script.
struct Replaced : Error {
  Replaced() : Error("The page was replaced meanwhile.") {}
};

// The current tab waits for the answer to a dialog, and does nothing else.
struct InDialog : Error {
  InDialog() : Error("A dialog is open. Answer it first, with the action dialog.") {}
};

// Its functions throw those, Error, Gone and Cancelled.
class Step {
 public:
  Step(std::shared_ptr<Tabs> tabs, Access::Authorize authorize, std::stop_token stop);
  ~Step();

  template <class Work>
  auto with_tabs(Work work) const {
    const std::scoped_lock lock(tabs_->mutex);
    return work(*tabs_);
  }

  Tab tab() const;
  void open_tab();
  void close_tab();
  void answer_dialog(bool accept, const std::string& text);
  void clear_way(const Place& place) const { tabs_->access->clear_way(place, authorize_); }
  void clear_acting(const Place& place) const { tabs_->access->clear_acting(place, authorize_); }
  void clear_acting_in(const std::string& frame) const;

  json::value call(const std::string& session, std::string_view method, json::object params = {});
  json::value call(std::string_view method, json::object params = {}) {
    return call(tab().session, method, std::move(params));
  }
  // For a command that answers before its navigation has begun.
  void travel(std::string_view method, json::object params);
  void send(std::string_view method, json::object params);  // Its answer is not waited for.
  // Sends events of the mouse or the keyboard together, and waits for the last.
  void input(std::string_view method, std::vector<json::object> events);

  World world_of(const std::string& frame, bool of_page = false);
  // Gives a Runtime.RemoteObject.
  json::value evaluate(const World& world, std::string_view expression, json::object options = {});
  // Calls a function of snapshot.js or touch.js, and gives its value.
  json::value run(const std::string& frame, std::string_view function, const json::array& arguments = {});

  // Waits until the tab has loaded, had the answers that it asked for and drawn them.
  void settle(const std::string& frame = "");
  void pause(Clock::duration time);

  std::string refusal;  // Of the last navigation that policy or the user turned down.

 private:
  // Meanwhile it puts navigations to policy, and the user's time does not count. False if the time is up.
  bool wait(const std::function<bool()>& is_done, Clock::duration patience, bool needs_page = true);
  void decide(const Tabs::Navigation& navigation);
  void wait_for_awaited();

  std::shared_ptr<Tabs> tabs_;
  Access::Authorize authorize_;
  std::stop_token stop_;
};

// Of the result of Runtime.evaluate or callFunctionOn. Throws PageError with what the script threw.
json::value outcome_of(const json::value& result);

}  // namespace tenon::browser
