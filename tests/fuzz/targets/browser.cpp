// What the browser tool takes from the model, and from pages.
#include "daemon/browser/console.hpp"
#include "daemon/browser/keys.hpp"
#include "daemon/browser/place.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

void browser_address(std::string_view input) {
  const auto place = unless_refused<BadInput>([&] { return browser::place_of(browser::as_url(as_text(input))); });
  if (!place || place->file.empty()) return;
  require(place->host.empty() && place->file.is_absolute(), "a file is on this machine, at an absolute path");
}

void browser_keys(std::string_view input) {
  const auto events = unless_refused<BadInput>([&] { return browser::key_events(as_text(input)); });
  if (!events) return;
  require(events->size() % 2 == 0 && events->back().at("modifiers") == 0, "every key is let go");
  require(is_json(serialize(json::array(events->begin(), events->end()))), "no character is split");
}

void browser_console(std::string_view input) {
  const auto event = unless_refused<BadInput>([&] { return parse_json(input); });
  if (!event) return;
  browser::Console console;
  console.take(Peek(*event)["method"].text(), Peek(*event));
  require(is_utf8(console.take_all(1'000)), "no character is split");
  require(console.take_problems().empty(), "a problem is told once");
}

}  // namespace

Targets browser_targets() {
  return {
      {"browser_address", browser_address, {"localhost:3000/a?b#c", "https://u:p@[::1]:8/a|b", "file:///a%20b/../%"}},
      {"browser_keys", browser_keys, {"Control+Shift+a  Enter F12", "ctrl++ é Space"}},
      {"browser_console",
       browser_console,
       {R"({"method": "Runtime.consoleAPICalled", "type": "error", "args": [{"type": "string", "value": "%cé %s %"},
           {"type": "undefined"}, {"preview": {"properties": [{"name": "a", "value": "1"}]}}, {"value": null}]})"}},
  };
}

}  // namespace tenon::fuzz
