// What each action of the tool does to a session's tabs.
#pragma once

#include "daemon/browser/browser_tool.hpp"
#include "daemon/browser/sight.hpp"

namespace tenon::browser {

// Its functions throw as a Step's do.
struct Actions {
  void act();
  void navigate(const std::string& url);

  const BrowserTool& call;
  tools::Context& context;
  Step& step;
  Sight& sight;
  std::int64_t reply = 0;

  std::string remark;  // In tenon's words.
  std::string answer;  // In the page's.
  std::optional<Media> picture;
  std::string frame;  // That it acted in.

 private:
  Target target();
  bool has_target() const { return !call.ref->value_or("").empty(); }
  const std::string& text() const;
  const std::vector<std::string>& values() const;

  void go_back();
  void point(int clicks);
  void type();
  void press();
  void upload();
  void wait();
  void evaluate();
  void take_picture();
  void resize();
  void switch_tab();
  void allow();
};

// The address that the model means. Throws BadInput.
std::string address_in(const BrowserTool& call, const tools::Workspace& workspace);

}  // namespace tenon::browser
