#include "clients/tui/layout/diff.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "clients/cli/spelling.hpp"
#include "clients/tui/layout/highlight.hpp"

namespace tenon::tui {
namespace {

constexpr std::size_t most_words = 200;

struct Row {
  char sign = ' ';  // Or '@' between hunks.
  std::int64_t number = 0;
  Line code;
};

using Words = std::vector<std::string_view>;

Words words_of(std::string_view text) {
  Words words;
  while (!text.empty()) {
    words.push_back(
        text.substr(0, std::max<std::size_t>(std::ranges::find_if_not(text, is_word_byte) - text.begin(), 1)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

// Which words of each are in their longest common subsequence.
std::pair<std::vector<bool>, std::vector<bool>> common(const Words& a, const Words& b) {
  std::vector longest(a.size() + 1, std::vector<int>(b.size() + 1));
  for (std::size_t i = a.size(); i-- > 0;) {
    for (std::size_t j = b.size(); j-- > 0;)
      longest[i][j] = a[i] == b[j] ? longest[i + 1][j + 1] + 1 : std::max(longest[i + 1][j], longest[i][j + 1]);
  }
  std::pair kept{std::vector<bool>(a.size()), std::vector<bool>(b.size())};
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i] == b[j]) {
      kept.first[i++] = true;
      kept.second[j++] = true;
    } else {
      ++(longest[i + 1][j] >= longest[i][j + 1] ? i : j);
    }
  }
  return kept;
}

Line marked(const Line& line, const Words& words, const std::vector<bool>& kept, Paper paper) {
  Line result;
  for (std::size_t n = 0, at = 0; n < words.size(); at += words[n++].size()) {
    const bool joins_changes = words[n] == " " && n > 0 && n + 1 < words.size() && !kept[n - 1] && !kept[n + 1];
    for (const Span& span : line.slice(at, at + words[n].size()).spans)
      result.add(span.text, kept[n] && !joins_changes ? span.style : Style{.paper = paper});
  }
  return result;
}

void mark_changes(Line& before, Line& after) {
  const std::string old_text = before.text(), new_text = after.text();
  const Words a = words_of(old_text), b = words_of(new_text);
  if (a.size() > most_words || b.size() > most_words) return;
  const auto [kept_a, kept_b] = common(a, b);
  std::size_t shared = 0;
  for (std::size_t n = 0; n < a.size(); ++n) shared += kept_a[n] && a[n] != " " ? a[n].size() : 0;
  const auto ink = [](const std::string& text) { return text.size() - std::ranges::count(text, ' '); };
  if (shared * 2 < std::min(ink(old_text), ink(new_text)) || shared == 0) return;  // They are two different lines.
  before = marked(before, a, kept_a, Paper::removed_word);
  after = marked(after, b, kept_b, Paper::added_word);
}

void mark_changes(std::vector<Row>& rows) {
  const auto run = [&](auto from, char sign) {
    return std::find_if(from, rows.end(), [&](const Row& row) { return row.sign != sign; });
  };
  for (auto removed = rows.begin(); removed != rows.end();) {
    const auto added = run(removed, '-'), end = run(added, '+');
    for (std::ptrdiff_t n = 0; n < std::min(added - removed, end - added); ++n)
      mark_changes(removed[n].code, added[n].code);
    removed = std::max(end, removed + 1);
  }
}

int number_after(std::string_view header, char sign) {
  int number = 0;
  std::from_chars(header.begin() + (header.find(sign) + 1), header.end(), number);
  return number;
}

Line line_of(const Row& row, int digits) {
  if (row.sign == '@') return Line(fmt::format("  {:>{}}", "⋮", digits), {Ink::dim});
  if (row.sign == '\\') return Line(repeated(" ", digits + 4), {}, Flow::clip).add(row.code.text(), {Ink::dim});
  const Ink ink = row.sign == '+' ? Ink::good : (row.sign == '-' ? Ink::bad : Ink::dim);
  Line line(fmt::format("  {:>{}} {} ", row.number, digits, row.sign), {ink}, Flow::cells);
  if (row.sign != ' ') line.fill = row.sign == '+' ? Paper::added : Paper::removed;
  return line.add(row.code).hanging(digits + 5);
}

}  // namespace

ShownDiff show_diff(std::string_view patch, std::string_view path, std::size_t most_lines) {
  ShownDiff diff;
  std::vector<Row> rows;
  Highlighter old_side(path), new_side(path);
  std::int64_t old_number = 0, new_number = 0, highest = 0;
  bool in_hunk = false;
  for (const std::string_view line : split_lines(patch)) {
    const char sign = line.empty() ? ' ' : line[0];
    if (sign == '@') {
      old_number = number_after(line, '-');
      new_number = number_after(line, '+');
      old_side = new_side = Highlighter(path);
      if (std::exchange(in_hunk, true) && rows.size() < most_lines) rows.push_back({sign});
    }
    if (sign == '@' || !in_hunk) continue;
    diff.added += sign == '+' ? 1 : 0;
    diff.removed += sign == '-' ? 1 : 0;
    if (rows.size() >= most_lines) {
      ++diff.left_out;
      continue;
    }
    const std::string code = cli::spelled_out(line.substr(line.empty() ? 0 : 1));
    Row& row = rows.emplace_back(Row{sign});
    if (sign == '-' || sign == ' ') row = {sign, old_number++, old_side.next(code)};
    if (sign == '+' || sign == ' ') row = {sign, new_number++, new_side.next(code)};
    if (sign == '\\') row.code = Line(code);
    highest = std::max(highest, row.number);
  }
  mark_changes(rows);
  const int digits = std::max<int>(fmt::formatted_size("{}", highest), 2);
  for (const Row& row : rows) diff.lines.push_back(line_of(row, digits));
  return diff;
}

Line tally(const ShownDiff& diff) {
  Line line;
  if (diff.added > 0) line.add(fmt::format(" +{}", diff.added), {Ink::good});
  if (diff.removed > 0) line.add(fmt::format(" -{}", diff.removed), {Ink::bad});
  return line;
}

}  // namespace tenon::tui
