#include "clients/tui/layout/text.hpp"

#include <algorithm>
#include <array>

#include <utf8proc.h>

#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr int widest_prose = 120;

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

std::pair<utf8proc_int32_t, std::size_t> first_code(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  return {size > 0 ? code : 0xFFFD, size > 0 ? size : 1};
}

bool reorders(utf8proc_int32_t code) {
  return (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string clean(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
  const std::string safe = printable(text);
  std::string line;
  for (std::string_view rest = safe; !rest.empty();) {
    const auto [code, size] = first_code(rest);
    if (!reorders(code)) line += code == '\t' ? "    " : (code == '\n' ? " " : rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return line;
}

Glyph first_glyph(std::string_view text) {
  if (is_ascii(text[0]) && (text.size() == 1 || is_ascii(text[1]))) return {};
  auto [last, bytes] = first_code(text);
  int width = utf8proc_charwidth(last);
  for (utf8proc_int32_t state = 0; bytes < text.size();) {
    const auto [code, size] = first_code(text.substr(bytes));
    if (utf8proc_grapheme_break_stateful(last, code, &state)) break;
    const bool makes_emoji = code == 0xFE0F || (code >= 0x1F1E6 && code <= 0x1F1FF);
    width = makes_emoji ? 2 : std::max(width, utf8proc_charwidth(code));
    bytes += size;
    last = code;
  }
  return {bytes, width};
}

int width_of(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Glyph glyph = first_glyph(text);
    width += glyph.width;
    text.remove_prefix(glyph.bytes);
  }
  return width;
}

std::string encoded(char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto valid = static_cast<utf8proc_int32_t>(code);
  return {bytes.begin(),
          bytes.begin() + (utf8proc_codepoint_valid(valid) ? utf8proc_encode_char(valid, bytes.data()) : 0)};
}

Line& Line::add(std::string_view text, Style style, std::string_view link) {
  if (text.empty()) return *this;
  if (spans.empty() || spans.back().style != style || spans.back().link != link)
    spans.push_back({"", style, std::string(link)});
  spans.back().text += clean(text);
  return *this;
}

Line& Line::add(const Line& other) {
  spans.insert(spans.end(), other.spans.begin(), other.spans.end());
  return *this;
}

Line& Line::hanging(int columns) {
  hang = {{std::string(columns, ' ')}};
  return *this;
}

std::string Line::text() const {
  std::string all;
  for (const Span& span : spans) all += span.text;
  return all;
}

int Line::width() const { return width_of(text()); }

Line Line::slice(std::size_t from, std::size_t to) const {
  Line part;
  part.fill = fill;
  std::size_t start = 0;
  for (const Span& span : spans) {
    const std::size_t first = std::max(from, start), last = std::min(to, start + span.text.size());
    if (first < last) part.spans.push_back({span.text.substr(first - start, last - first), span.style, span.link});
    start += span.text.size();
    if (start >= to) break;
  }
  return part;
}

void Frame::add(const Frame& below) {
  if (below.caret) caret = {below.caret->row + static_cast<int>(rows.size()), below.caret->column};
  append(rows, below.rows);
}

std::size_t row_length(std::string_view text, int columns, bool at_words) {
  std::size_t end = 0, last_break = 0;
  const std::size_t first_word = text.find_first_not_of(' ');
  for (int used = 0; end < text.size();) {
    const Glyph glyph = first_glyph(text.substr(end));
    const bool is_space = text[end] == ' ' && glyph.bytes == 1;  // One with an accent on it takes room.
    if (end > first_word && !is_space && (text[end - 1] == ' ' || glyph.width == 2)) last_break = end;
    used += glyph.width;
    if (used > columns && end > 0 && !(at_words && is_space)) return at_words && last_break > 0 ? last_break : end;
    end += glyph.bytes;
  }
  return end;
}

Line clipped(const Line& line, int columns) {
  const std::string text = line.text();
  if (row_length(text, columns, false) == text.size()) return line;
  Line cut = line.slice(0, columns > 2 ? row_length(text, columns - 1, false) : 0);
  return cut.add("…", {Ink::dim});
}

Lines wrap(const Line& line, int columns) {
  if (line.flow == Flow::clip) return {clipped(line, columns)};
  const bool at_words = line.flow == Flow::words;
  if (at_words) columns = std::min(columns, widest_prose);
  Line margin;
  margin.fill = line.fill;
  if (line.flow != Flow::terminal) margin.spans = line.hang;
  if (margin.width() > columns / 2) margin.spans.clear();
  const std::string text = line.text();
  Lines rows;
  std::size_t from = 0;
  do {
    Line row = rows.empty() ? line.slice(0, 0) : margin;
    const std::string_view rest = std::string_view(text).substr(from);
    const int room = columns - row.width();
    std::size_t length = row_length(rest, room, at_words);
    // A word that fits no row starts beside its bullet.
    if (rows.empty() && width_of(rest.substr(0, length)) <= margin.width()) length = row_length(rest, room, false);
    const std::size_t shown = at_words && (length < rest.size() || width_of(rest) > room)
                                  ? rest.substr(0, length).find_last_not_of(' ') + 1
                                  : length;
    rows.push_back(std::move(row.add(line.slice(from, from + shown))));
    from += length;
  } while (from < text.size());
  return rows;
}

Lines wrap(const Lines& lines, int columns) {
  Lines rows;
  for (const Line& line : lines) append(rows, wrap(line, columns));
  return rows;
}

Line spread(const Line& left, const Line& right, int columns) {
  Line line = clipped(left, columns);
  const int gap = columns - line.width() - right.width();
  if (gap >= 2 && !right.spans.empty()) line.add(std::string(gap, ' ')).add(right);
  line.flow = Flow::clip;
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

Lines lines_of(std::string_view text, Style style, std::string_view margin) {
  Lines lines;
  for (const std::string_view each : split_lines(text)) {
    Line& line = lines.emplace_back(margin, Style{Ink::dim});
    line.hang = line.spans;
    line.add(each, style);
  }
  return lines;
}

void append(Lines& lines, Lines more) { std::ranges::move(more, std::back_inserter(lines)); }

void keep_last(Lines& lines, int count) {
  if (std::ssize(lines) > std::max(count, 0)) lines.erase(lines.begin(), lines.end() - std::max(count, 0));
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (; times > 0; --times) all += text;
  return all;
}

bool is_word_byte(char byte) {
  return !is_ascii(byte) || byte == '_' || std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

}  // namespace tenon::tui
