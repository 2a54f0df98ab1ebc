#include "daemon/chat_page/window.hpp"

#include <fmt/format.h>

#include "daemon/fetch/html/markdown.hpp"
#include "protocol/types/text.hpp"

namespace tenon::chat_page {
namespace {

constexpr std::string_view page_script =
#include "page.js.inc"
    ;

json::object evaluation(const Site& site, std::string_view action) {
  return {{"expression", fmt::format("({})({}, '{}')", page_script, serialize(to_json(site)), action)},
          {"returnByValue", true}};
}

bool says(const Error& error, std::string_view words) { return std::string_view(error.what()).find(words) != npos; }

}  // namespace

Error page_changed(const Site& site, std::string_view key, std::string_view symptom) {
  const json::value keys = to_json(site);
  return Error{fmt::format("browser/{}: {} (\"{}\": {}). If the page has changed, correct \"{}\" in {}.", site.name,
                           symptom, key, serialize(Peek(keys)[key].value()), key, site.file.native())};
}

void Window::open(const browser::Launch& launch, const std::stop_token& stop) {
  if (!tools_ || !tools_->is_alive()) {
    tab_.clear();
    tools_.reset();  // It must let go of the profile first.
    tools_ = std::make_unique<browser::DevTools>(launch, [](const browser::Message&) {}, stop);
  }
  if (!tab_.empty()) return;
  tab_ = tools_->attach_to_page(stop);
  call("Page.getFrameTree", {}, stop);  // A tab that is sent elsewhere before it has answered once may crash.
}

json::value Window::call(std::string_view method, json::object params, const std::stop_token& stop) try {
  return tools_->call(tab_, method, std::move(params), stop);
} catch (const Error& error) {
  if (!says(error, "Session with given id not found") && !says(error, "Target crashed")) throw;
  tab_.clear();
  throw browser::Gone("its tab was closed");
}

json::value Window::act(const Site& site, std::string_view action, const std::stop_token& stop) {
  json::value answer;
  try {
    answer = call("Runtime.evaluate", evaluation(site, action), stop);
  } catch (const Error& error) {
    if (!says(error, "context") && !says(error, "navigated") && !says(error, "Not attached to an active page")) throw;
  }
  const std::string_view thrown = Peek(answer)["exceptionDetails"]["exception"]["description"].text();
  if (constexpr std::string_view invalid = "Error: invalid:"; thrown.starts_with(invalid))
    throw page_changed(site, thrown.substr(invalid.size(), thrown.find('\n') - invalid.size()),
                       "the browser cannot read this");
  if (!thrown.empty())
    throw Error(fmt::format("browser/{}: cannot read the page: {}", site.name, summary(thrown, 200)));
  return Peek(answer)["result"]["value"].value();
}

void Window::go_to(const std::string& url, const std::stop_token& stop) {
  // From the same page, an address with a fragment would load nothing.
  if (url.find('#') != npos) call("Page.navigate", {{"url", "about:blank"}}, stop);
  const json::value answer = call("Page.navigate", {{"url", url}}, stop);
  const std::string_view failure = Peek(answer)["errorText"].text();
  if (!failure.empty() && failure != "net::ERR_ABORTED" && failure != "net::ERR_HTTP_RESPONSE_CODE_FAILURE")
    throw Error(fmt::format("cannot open {}: {}", url, summary(failure, 100)));
}

void Window::bring_to_front(const std::stop_token& stop) { call("Page.bringToFront", {}, stop); }

Sight Window::look(const Site& site, const std::stop_token& stop) {
  const json::value seen = act(site, "look", stop);
  if (seen.is_null()) return {};
  auto sight = from_json<Sight>(seen);
  if (sight.html.empty()) return sight;
  if (sight.html != html_) {
    markdown_ = fetch::markdown_apart(converter_, sight.html, site.url, "", stop).text;
    html_ = sight.html;
  }
  sight.markdown = markdown_;
  return sight;
}

bool Window::type(const Site& site, std::string_view text, const std::stop_token& stop) {
  if (act(site, "focus", stop) != true) return false;
  call("Input.insertText", {{"text", text}}, stop);
  return true;
}

void Window::press_send(const Site& site, const std::stop_token& stop) {
  if (site.send) return void(act(site, "send", stop));
  for (const std::string_view type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", "Enter"}, {"code", "Enter"}, {"text", "\r"}, {"windowsVirtualKeyCode", 13}}, stop);
  }
}

void Window::press_stop(const Site& site) {
  if (tools_ && tools_->is_alive() && !tab_.empty()) tools_->send(tab_, "Runtime.evaluate", evaluation(site, "stop"));
}

}  // namespace tenon::chat_page
