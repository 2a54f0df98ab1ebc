#include "daemon/team/difficulty.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::team {
namespace {

constexpr std::string_view hard_stems =
    "deadlock concurren intermittent flak segfault corrupt leak regress optimi algorithm refactor migrat redesign "
    "rewrite backward thread-safe";
constexpr std::string_view easy_stems = "typo rename comment readme bump format spelling";

}  // namespace

Difficulty difficulty_of(std::string_view task) {
  const std::string text = lowercase(trim(task));
  if (is_one_of(text.substr(0, text.find_first_of(" '")),
                "what why how where which who explain describe show list summarize summarise"))
    return {false, "it asks for an answer, not a change"};

  int files = 0, items = 0, points = 0;
  for (const auto line : std::views::split(text, '\n')) {
    const std::string_view start = trim({line.begin(), line.end()});
    items += start.starts_with("- ") || start.starts_with("* ") ||
                     start.find_first_not_of("0123456789") == start.find(". ", 1)
                 ? !start.empty()
                 : 0;
    for (const auto each : std::views::split(line, ' ')) {
      const std::string_view word(each.begin(), each.end());
      const std::size_t dot = word.rfind('.');
      files += word.starts_with('@') || (dot != npos && dot > 1 && dot + 1 < word.size() &&
                                         std::isalpha(static_cast<unsigned char>(word[dot + 1])) != 0);
    }
  }
  std::vector<std::string> signs;
  const auto count = [&](bool is_so, int worth, std::string sign) {
    if (is_so) signs.push_back(std::move(sign));
    points += is_so ? worth : 0;
  };
  for (const auto each : std::views::split(hard_stems, ' ')) {
    const std::size_t at = text.find(std::string_view(each.begin(), each.end()));
    if (at != npos)
      count(true, 2, fmt::format("\"{}\"", head(text.substr(at, text.find_first_of(" \n.,;:!?", at) - at), 30)));
  }
  count(holds(text, " race"), 2, "\"race\"");
  count(files >= 3, 1, fmt::format("{} files", files));
  count(items >= 3, 1, fmt::format("{} demands", items));
  count(text.size() > 600, 1, "its length");
  if (any_word(easy_stems, [&](std::string_view stem) { return holds(text, stem); })) --points;
  if (points >= 3) return {true, fmt::format("it looks hard, by {}", fmt::join(signs, ", "))};
  return {false,
          signs.empty() ? "it shows no sign of being hard" : fmt::format("only {} looks hard", fmt::join(signs, ", "))};
}

}  // namespace tenon::team
