// Styled lines, their width in cells, and wrapping.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/describe.hpp>

namespace tenon::tui {

// What a colour is for. The theme says what it is.
BOOST_DEFINE_ENUM_CLASS(Ink, plain, dim, accent, good, bad, warning, code, link, keyword, string, number, comment, call)
BOOST_DEFINE_ENUM_CLASS(Paper, none, band, block, added, removed, added_word, removed_word)

inline constexpr unsigned bold = 1, italic = 2, underlined = 4, struck = 8;

struct Style {
  Ink ink = Ink::plain;
  unsigned marks = 0;
  Paper paper = Paper::none;
  bool operator==(const Style&) const = default;
};

struct Span {
  std::string text;
  Style style;
  std::string link;
  bool operator==(const Span&) const = default;
};

// What becomes of a line that is too wide. What the terminal wraps can be copied in one piece.
enum class Flow : char { words, cells, terminal, clip };

struct Line {
  Line() = default;
  explicit Line(std::string_view text, Style style = {}, Flow flow = Flow::words) : flow(flow) { add(text, style); }

  // All text comes in here, and is made clean.
  Line& add(std::string_view text, Style style = {}, std::string_view link = {});
  Line& add(const Line& other);
  Line& hanging(int columns);

  std::string text() const;
  int width() const;
  Line slice(std::size_t from, std::size_t to) const;  // In bytes of text().
  bool operator==(const Line&) const = default;

  std::vector<Span> spans;
  std::vector<Span> hang;  // What each row after the first starts with.
  Flow flow = Flow::words;
  Paper fill = Paper::none;  // Up to the window's edge.
};

using Lines = std::vector<Line>;

struct Size {
  int columns = 80;
  int rows = 24;
  bool operator==(const Size&) const = default;
};

// The part of the screen that is redrawn. Each line is one row.
struct Frame {
  struct Caret {
    int row = 0;
    int column = 0;
  };
  void add(const Frame& below);

  Lines rows;
  std::optional<Caret> caret;
};

// One line that no terminal obeys or reorders, with spaces for tabs.
std::string clean(std::string_view text);

// What the user takes for the first character of `text`, which is not empty.
struct Glyph {
  std::size_t bytes = 1;
  int width = 1;
};
Glyph first_glyph(std::string_view text);
int width_of(std::string_view text);
std::string encoded(char32_t code);

// The bytes of the first row, with the spaces after its last word. At least one glyph.
std::size_t row_length(std::string_view text, int columns, bool at_words);

Lines wrap(const Line& line, int columns);
Lines wrap(const Lines& lines, int columns);
Line clipped(const Line& line, int columns);

// `right` ends at the edge, if there is room for it.
Line spread(const Line& left, const Line& right, int columns);

// A last newline starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);
Lines lines_of(std::string_view text, Style style = {}, std::string_view margin = {});
void append(Lines& lines, Lines more);
void keep_last(Lines& lines, int count);

std::string repeated(std::string_view text, int times);
bool is_word_byte(char byte);

}  // namespace tenon::tui
