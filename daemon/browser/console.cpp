#include "daemon/browser/console.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

constexpr std::size_t most_lines = 200;
constexpr std::size_t longest_line = 1'000;
constexpr std::size_t most_requests = 1'000;
constexpr int most_problems = 10;

std::string at_line(Peek place) {
  const std::string_view url = place["url"].text();
  return url.empty() ? "" : fmt::format(" ({}:{})", summary(url, 200), place["lineNumber"].integer() + 1);
}

// The first argument may hold %s and the like, which stand for the next ones.
std::string logged_text(const json::array& arguments) {
  if (arguments.empty()) return "";
  std::string text = shown_value(Peek(arguments[0]));
  text.resize(head(text, 4 * longest_line).size());  // Each replacement moves all that follows it.
  std::size_t next = 1;
  for (std::size_t at = 0; next < arguments.size() && (at = text.find('%', at)) != npos;) {
    const char kind = text[++at];
    if (std::string_view("sdifoOc").find(kind) == npos) continue;
    const std::string value = kind == 'c' ? "" : shown_value(Peek(arguments[next]));
    text.replace(--at, 2, value);
    at += value.size();
    ++next;
  }
  for (; next < arguments.size(); ++next) text += ' ' + shown_value(Peek(arguments[next]));
  return text;
}

}  // namespace

std::string shown_value(Peek value) {
  if (value["type"].text() == "string") return std::string(value["value"].text());
  const std::string_view subtype = value["subtype"].text();
  if (const Peek preview = value["preview"]; preview && (subtype.empty() || subtype == "array")) {
    std::vector<std::string> parts;
    for (const json::value& each : preview["properties"].items()) {
      const std::string_view text = Peek(each)["value"].text();
      parts.push_back(subtype.empty() ? fmt::format("{}: {}", Peek(each)["name"].text(), text) : std::string(text));
    }
    if (preview["overflow"].is_true()) parts.emplace_back("…");
    return subtype.empty() ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                           : fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (value["description"]) return std::string(value["description"].text());
  return value["type"].text() == "undefined" ? "undefined" : serialize(value["value"].value());
}

void Console::take(std::string_view method, Peek params) {
  if (method == "Runtime.consoleAPICalled") {
    const std::string_view level = params["type"].text();
    if (level == "endGroup" || level == "clear") return;
    add(level == "assert" ? "error" : level,
        logged_text(params["args"].items()) + at_line(params["stackTrace"]["callFrames"][std::size_t{0}]));
  } else if (method == "Runtime.exceptionThrown") {
    const Peek details = params["exceptionDetails"];
    const std::string thrown = details["exception"] ? ' ' + shown_value(details["exception"]) : "";
    const bool has_stack = thrown.find("\n    at ") != npos;
    add("error", fmt::format("{}{}{}", details["text"].text(), thrown, has_stack ? "" : at_line(details)));
  } else if (const Peek entry = params["entry"]; method == "Log.entryAdded") {
    // A failed request has a line already, but for a WebSocket's.
    if (entry["level"].text() == "verbose" || entry["networkRequestId"]) return;
    add(entry["level"].text(), std::string(entry["text"].text()) + at_line(entry));
  } else if (method.starts_with("Network.")) {
    take_traffic(method, params);
  }
}

void Console::take_traffic(std::string_view method, Peek params) {
  const std::string id(params["requestId"].text());
  if (method == "Network.requestWillBeSent") {
    const std::string_view url = params["request"]["url"].text();
    if (requests_.size() >= most_requests) requests_.erase(requests_.begin());
    // The browser asks for that icon, whether or not the page has one.
    if (!url.ends_with("/favicon.ico"))
      requests_[id] = fmt::format("{} {}", params["request"]["method"].text(), summary(url, 200));
    return;
  }
  const auto request = requests_.find(id);
  if (request == requests_.end()) return;
  if (const std::int64_t status = params["response"]["status"].integer(); status >= 400) {
    add("error", fmt::format("{} answered {}", request->second, status));
  } else if (method == "Network.loadingFailed" && !params["canceled"].is_true()) {
    const std::string_view why = params["errorText"].text();
    const bool at_proxy = why.starts_with("net::ERR_SOCKS");
    add("error", fmt::format("{} failed: {}", request->second, at_proxy ? "no connection" : why));
  } else if (method != "Network.loadingFailed" && method != "Network.loadingFinished") {
    return;
  }
  requests_.erase(request);
}

void Console::add(std::string_view level, const std::string& text) {
  Line line{fmt::format("{}: {}{}", level, head(text, longest_line), text.size() > longest_line ? "…" : ""),
            level == "error" || level == "warning"};
  if (const auto same = std::ranges::find(lines_, line.text, &Line::text); same != lines_.end()) {
    line.times += same->times;
    lines_.erase(same);
  }
  // Chatter makes room first.
  if (lines_.size() >= most_lines) {
    const auto chatter = std::ranges::find(lines_, false, &Line::is_problem);
    lines_.erase(chatter != lines_.end() ? chatter : lines_.begin());
  }
  lines_.push_back(std::move(line));
}

void Console::start_anew() {
  std::erase_if(lines_, [](const Line& line) { return line.is_told || !line.is_problem; });
  // Or an error that has just been fixed might seem to be there still.
  constexpr std::string_view mark = "on the page before, ";
  for (Line& line : lines_) {
    if (!line.text.starts_with(mark)) line.text.insert(0, mark);
  }
}

std::string Console::Line::shown() const {
  return times == 1 ? text + '\n' : fmt::format("{} [{} times]\n", text, times);
}

std::string Console::take_problems() {
  std::string text;
  int count = 0;
  for (Line& line : lines_) {
    if (!std::exchange(line.is_told, true) && line.is_problem && ++count <= most_problems) text += line.shown();
  }
  if (count > most_problems)
    text += fmt::format("And {} more, which the action console shows.\n", count - most_problems);
  return text;
}

std::string Console::take_all(std::size_t limit) {
  std::string text;
  for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
    line->is_told = true;
    if (text.size() < limit) text.insert(0, line->shown());
  }
  return text;
}

}  // namespace tenon::browser
