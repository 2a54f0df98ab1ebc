#include "daemon/lsp/problems.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_problems = 2000;  // Of a file.

// Some servers indent the lines of a message with no-break spaces.
std::string on_a_line(std::string_view message) {
  constexpr std::string_view no_break = "\u00A0";
  std::string line;
  for (std::size_t at = 0; at < message.size(); ++at) {
    const bool is_wide = message.substr(at).starts_with(no_break);
    const char each = is_wide || trim(message.substr(at, 1)).empty() ? ' ' : message[at];
    if (is_wide) ++at;
    if (each != ' ' || !line.ends_with(' ')) line += each;
  }
  return abridged(line, 400);
}

}  // namespace

Problem make_problem(std::int64_t line, bool is_error, std::string_view message, const Positions& text) {
  const std::string_view code = text.line(std::max<std::int64_t>(line, 1) - 1);
  return {line, is_error, on_a_line(message), std::string(head(trim(code), 200))};
}

Problems problems_in(Peek diagnostics, std::string_view text) {
  const Positions positions(text);
  Problems problems;
  for (const bool errors : {true, false}) {
    for (const json::value& each : diagnostics.items()) {
      const Peek diagnostic(each);
      const std::int64_t severity = std::max<std::int64_t>(diagnostic["severity"].integer(), 1);
      if (severity != (errors ? 1 : 2) || problems.size() == max_problems) continue;
      const std::int64_t line = std::clamp<std::int64_t>(diagnostic["range"]["start"]["line"].integer(), 0, 1 << 30);
      problems.push_back(make_problem(line + 1, errors, diagnostic["message"].text(), positions));
    }
  }
  return problems;
}

Problems new_errors(const Problems& before, const Problems& now) {
  using Key = std::pair<std::string_view, std::string_view>;
  std::multiset<Key> old;
  for (const Problem& each : before) {
    if (each.is_error) old.emplace(each.message, each.code);
  }
  // Those on an unchanged line are matched first, so that of two with one message the new one is named.
  Problems moved, found;
  for (const Problem& each : now) {
    if (each.is_error && old.extract(Key(each.message, each.code)).empty()) moved.push_back(each);
  }
  for (Problem& each : moved) {
    const auto same = old.lower_bound(Key(each.message, ""));
    if (same != old.end() && same->first == each.message) {
      old.erase(same);
    } else {
      found.push_back(std::move(each));
    }
  }
  std::ranges::sort(found, {}, [](const Problem& each) { return std::tie(each.line, each.message); });
  return found;
}

std::string describe(const std::map<std::string, Problems>& problems, std::size_t most) {
  std::string text;
  std::size_t count = 0;
  for (const auto& [name, list] : problems) {
    for (const Problem& each : list) {
      if (++count > most) continue;
      text += fmt::format("{}{}:{}: {}{}", count > 1 ? "\n" : "", summary(name, 300), each.line,
                          each.is_error ? "" : "warning: ", each.message);
    }
  }
  return count > most ? fmt::format("{}\nand {} more", text, count - most) : text;
}

}  // namespace tenon::lsp
