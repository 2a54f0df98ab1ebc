#pragma once

#include "tools/tool.hpp"

namespace tenon::browser {

BOOST_DEFINE_ENUM_CLASS(Action, navigate, back, reload, snapshot, click, double_click, hover, type, select, press,
                        scroll, upload, wait, evaluate, screenshot, resize, console, dialog, tab, close, allow)

struct BrowserTool {
  static constexpr std::string_view name = "browser";
  static constexpr std::string_view description =
      "Use web pages in a real browser, Chromium: open the app that you are building, click and type, and see its "
      "console errors and failed requests. Each action waits for the page to settle, and gives what changed and any "
      "new errors. Controls are shown as [e7 button \"Save\"]. A server that bash started, in the sandbox too, is at "
      "localhost. Actions:\n"
      "navigate{url}, back, reload, snapshot{offset?, text?: only the lines with it}\n"
      "click{ref}, double_click{ref}, hover{ref}, type{ref, text: replaces the field's, submit?}, select{ref, values}, "
      "upload{ref, values: paths}, press{text: keys such as \"Control+a Enter\", ref?}, scroll{ref, or offset: "
      "screens}\n"
      "wait{text?, gone?, seconds?}, console, screenshot{ref?, full?}, resize{width, height}\n"
      "evaluate{text: JavaScript, ref?}: a function is called, with that element\n"
      "dialog{accept, text?}, tab{offset: its number, or url: a new one}, close: the tab\n"
      "allow{values: hosts or files that a page was kept from}: asks the user";

  Action action = Action::snapshot;
  Arg<std::optional<std::string>, "An address, or a file's path"> url;
  Arg<std::optional<std::string>, "Such as e7, or a CSS selector"> ref;
  std::optional<std::string> text;
  std::optional<std::vector<std::string>> values;
  std::optional<bool> submit;
  std::optional<bool> accept;
  std::optional<bool> gone;
  std::optional<bool> full;
  std::optional<int> offset;
  std::optional<double> seconds;
  std::optional<int> width;
  std::optional<int> height;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;

  bool opens() const { return action == Action::navigate || (action == Action::tab && !url->value_or("").empty()); }
  bool acts() const;  // On the page that is open, as against looking at it.
};
BOOST_DESCRIBE_STRUCT(BrowserTool, (),
                      (action, url, ref, text, values, submit, accept, gone, full, offset, seconds, width, height))

// Adds the tool to the shelf, and /browser.
void install();

}  // namespace tenon::browser
