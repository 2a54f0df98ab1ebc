#include "tools/images/page_layout.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <span>

#include "protocol/types/text.hpp"
#include "tools/documents/table.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

// Words that stand close together.
struct Phrase {
  Box box;
  std::string text;
};
using PrintedLine = std::vector<Phrase>;

std::vector<PrintedLine> words_by_line(std::string_view tsv, int least_confidence) {
  enum Field : unsigned char { level, page, block, paragraph, line, word, left, top, width, height, confidence, count };
  std::vector<PrintedLine> lines;
  for (std::string_view row : split_lines(tsv)) {
    std::array<int, count> fields{};
    for (int& field : fields) {
      std::from_chars(row.begin(), row.end(), field);
      field = std::clamp(field, 0, 1'000'000);
      row.remove_prefix(row.find('\t') + 1);
    }
    if (fields[level] == 4) lines.emplace_back();
    if (fields[level] != 5 || lines.empty() || trim(row).empty() || fields[confidence] < least_confidence) continue;
    lines.back().push_back({{fields[left], fields[top], fields[left] + fields[width], fields[top] + fields[height]},
                            printable(trim(row))});
  }
  std::erase_if(lines, [](const PrintedLine& words) { return words.empty(); });
  return lines;
}

bool are_level(const Box& a, const Box& b) { return a.top < b.bottom && b.top < a.bottom; }

// Puts a word of the second reading into its line, unless the first has found something there.
void add_if_missed(std::vector<PrintedLine>& lines, const Phrase& word) {
  const auto is_level = [&](const Phrase& each) { return are_level(each.box, word.box); };
  const auto covers = [&](const Phrase& each) {
    return is_level(each) && each.box.left < word.box.right && word.box.left < each.box.right;
  };
  if (std::ranges::any_of(lines, [&](const PrintedLine& line) { return std::ranges::any_of(line, covers); })) return;
  const auto line = std::ranges::find_if(lines, [&](const PrintedLine& each) {
    return std::ranges::any_of(each, is_level) || each[0].box.top > word.box.top;
  });
  if (line == lines.end() || std::ranges::none_of(*line, is_level)) {
    lines.insert(line, {word});
    return;
  }
  line->insert(std::ranges::find_if(*line, [&](const Phrase& each) { return each.box.left > word.box.left; }), word);
}

// The gap after the mark of a list's item parts no cells.
bool is_item_mark(std::string_view word) {
  const bool is_number = word.size() <= 3 && (word.ends_with('.') || word.ends_with(')'));
  return is_number || word == "•" || word == "*";
}

// About the height of its capitals.
int size_of(const PrintedLine& line) {
  std::vector<int> heights;
  heights.reserve(line.size());
  for (const Phrase& each : line) heights.push_back(each.box.bottom - each.box.top);
  std::ranges::sort(heights);
  return heights[heights.size() * 3 / 4];
}

PrintedLine phrases_of(const PrintedLine& words, const std::vector<Box>& rules) {
  const int size = size_of(words);
  PrintedLine phrases;
  for (const Phrase& word : words) {
    const Box last = phrases.empty() ? Box() : phrases.back().box;
    const int middle = (word.box.top + word.box.bottom) / 2;
    const auto parts = [&](const Box& rule) {
      return rule.top <= middle && middle < rule.bottom && last.right <= rule.left && rule.left < word.box.left;
    };
    if (phrases.empty() || std::ranges::any_of(rules, parts) ||
        (word.box.left - last.right > size * 5 / 4 && !is_item_mark(phrases.back().text))) {
      phrases.push_back(word);
      continue;
    }
    phrases.back().text += ' ' + word.text;
    phrases.back().box = {last.left, std::min(last.top, word.box.top), word.box.right,
                          std::max(last.bottom, word.box.bottom)};
  }
  return phrases;
}

// The stretches from left to right that these columns and this line cover.
std::vector<Box> widened(std::vector<Box> columns, const PrintedLine& line) {
  for (const Phrase& phrase : line) columns.push_back(phrase.box);
  std::ranges::sort(columns, {}, &Box::left);
  std::vector<Box> merged;
  for (const Box& column : columns) {
    if (merged.empty() || column.left > merged.back().right) merged.push_back(column);
    merged.back().right = std::max(merged.back().right, column.right);
  }
  return merged;
}

int gap_between(const PrintedLine& upper, const PrintedLine& lower) { return lower[0].box.top - upper[0].box.bottom; }

// How many of these lines, from the first, keep to the same columns. One with a single phrase counts only within them.
std::size_t rows_in(std::span<const PrintedLine> lines, std::vector<Box>& columns) {
  std::size_t rows = 0;
  std::vector<Box> so_far;
  for (std::size_t n = 0; n < lines.size() && n <= rows + 2; ++n) {
    const std::vector<Box> wider = widened(so_far, lines[n]);
    const std::string& last = lines[n].back().text;
    if (last.starts_with("# ") || last.starts_with("// ")) break;  // Code, with its comments in a column.
    if (wider.size() < std::max({so_far.size(), lines[n].size(), std::size_t{2}})) break;
    const int size = size_of(lines[n]);
    const int widest = n < 2 ? 4 * size : 2 * std::max(gap_between(lines[0], lines[1]), 0) + size;
    if (n > 0 && gap_between(lines[n - 1], lines[n]) > widest) break;
    so_far = wider;
    if (lines[n].size() == 1 && lines[n][0].box.left <= wider[0].right) continue;
    rows = n + 1;
    columns = wider;
  }
  return rows;
}

std::string table_of(std::span<const PrintedLine> lines, const std::vector<Box>& columns) {
  TableRows rows;
  std::vector<std::string> as_prose(columns.size());
  for (const PrintedLine& line : lines) {
    std::vector<std::string>& cells = rows.emplace_back(columns.size());
    for (const Phrase& phrase : line) {
      const auto after = std::ranges::upper_bound(columns, phrase.box.left, {}, &Box::left);
      const std::size_t column = after - columns.begin() - 1;
      cells[column] += (cells[column].empty() ? "" : " ") + phrase.text;
      as_prose[column] += phrase.text + '\n';
    }
  }
  const auto is_prose = [](const std::string& text) {
    return std::ranges::count(text, ' ') >= 4 * std::ranges::count(text, '\n');
  };
  if (!std::ranges::all_of(as_prose, is_prose)) return markdown_table(std::move(rows));
  std::string text;
  for (const std::string& column : as_prose) text += column;
  return text;
}

// In its own letters' widths, which matters in a picture of code.
std::size_t indent_of(const Phrase& first, int margin) {
  const std::int64_t width = std::max(first.box.right - first.box.left, 1);
  const std::int64_t letters = (std::int64_t{first.box.left - margin} * std::ssize(first.text) + width / 2) / width;
  return letters < 2 ? 0 : std::min<std::int64_t>(letters, 40);
}

}  // namespace

std::string laid_out(std::string_view tsv, std::string_view second_tsv, const std::vector<Box>& rules) {
  std::vector<PrintedLine> lines = words_by_line(tsv, 0);
  for (const PrintedLine& line : words_by_line(second_tsv, 60)) {
    for (const Phrase& word : line) add_if_missed(lines, word);
  }
  int margin = INT_MAX;
  for (PrintedLine& line : lines) {
    line = phrases_of(line, rules);
    margin = std::min(margin, line[0].box.left);
  }
  std::string text;
  const auto start_paragraph = [&] { text += text.empty() || text.ends_with("\n\n") ? "" : "\n"; };
  for (std::size_t n = 0; n < lines.size();) {
    std::vector<Box> columns;
    const std::span<const PrintedLine> rest = std::span(lines).subspan(n);
    if (const std::size_t rows = rows_in(rest, columns); rows > 1) {
      start_paragraph();
      text += table_of(rest.first(rows), columns) + '\n';
      n += rows;
      continue;
    }
    if (n > 0 && gap_between(lines[n - 1], lines[n]) > size_of(lines[n])) start_paragraph();
    text.append(indent_of(lines[n][0], margin), ' ');
    for (const Phrase& phrase : lines[n]) text += phrase.text + (&phrase == &lines[n].back() ? "\n" : "  ");
    ++n;
  }
  return text.erase(text.find_last_not_of('\n') + 1);
}

}  // namespace tenon::tools
