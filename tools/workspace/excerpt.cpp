#include "tools/workspace/excerpt.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_quoted_lines = 30;
constexpr std::size_t max_quoted_width = 300;

// Visits each run of four bytes in each line, but for its indentation.
template <class Visit>
void for_each_gram(Lines lines, const Visit& visit) {
  constexpr std::size_t length = 4;
  for (std::size_t n = 0; n < lines.size(); ++n) {
    const std::string_view line = trim(lines[n]);
    for (std::size_t at = 0; at + length <= line.size(); ++at) visit(line.substr(at, length), n);
  }
}

// The line at which `wanted` fits best: each run of bytes that both have votes for one alignment.
std::optional<std::size_t> best_start(Lines lines, Lines wanted) {
  struct Gram {
    std::size_t line;
    std::size_t last_voter = std::string_view::npos;
  };
  std::unordered_map<std::string_view, Gram> grams;
  for_each_gram(wanted, [&](std::string_view gram, std::size_t line) { grams.try_emplace(gram, Gram{line}); });

  std::vector<unsigned> votes(lines.size() + wanted.size());
  for_each_gram(lines, [&](std::string_view gram, std::size_t line) {
    const auto found = grams.find(gram);
    if (found == grams.end() || std::exchange(found->second.last_voter, line) == line) return;
    ++votes[line + wanted.size() - found->second.line];
  });
  const auto best = std::ranges::max_element(votes);
  if (best == votes.end() || *best == 0) return std::nullopt;
  return std::max<std::size_t>(best - votes.begin(), wanted.size()) - wanted.size();
}

}  // namespace

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

std::string_view without_ending(std::string_view line) {
  return line.substr(0, line.size() - (line.ends_with("\r\n") ? 2 : line.ends_with('\n') ? 1 : 0));
}

void append_numbered(std::string& out, std::size_t number, std::string_view line) {
  out.append(fmt::format_int(number).c_str()).append(1, '|').append(line).append(1, '\n');
}

std::string describe_nearest(std::string_view text, std::string_view wanted) {
  const auto lines = split_lines(text), wanted_lines = split_lines(wanted);
  const auto start = best_start(lines, wanted_lines);
  if (!start) return "Nothing in the file is like it. Read the file again.";

  // Of a long text, the lines that do match are left out first.
  std::size_t first = *start;
  const std::size_t end = std::min(first + wanted_lines.size() + 2, lines.size());
  while (end - first > max_quoted_lines &&
         without_ending(lines[first + 1]) == without_ending(wanted_lines[first + 1 - *start])) {
    ++first;
  }

  std::string quoted;
  for (std::size_t n = first; n < std::min(end, first + max_quoted_lines); ++n) {
    const std::string_view line = without_ending(lines[n]);
    append_numbered(quoted, n + 1,
                    std::string(head(line, max_quoted_width)) + (line.size() > max_quoted_width ? "…" : ""));
  }
  const bool tabs = quoted.find("|\t") != std::string::npos && wanted.find('\t') == std::string_view::npos;
  return fmt::format("The nearest lines are:\n{}{}{}Copy the text exactly, without the line numbers.", quoted,
                     tabs ? "They are indented with tabs. " : "",
                     is_utf8(quoted) ? "" : "Bytes shown as \uFFFD cannot be matched: quote around them. ");
}

}  // namespace tenon::tools
