// Colours, and the bytes that show a line in them.
#pragma once

#include <array>
#include <map>

#include "clients/tui/layout/text.hpp"

namespace tenon::tui {

using Rgb = std::array<int, 3>;

bool is_light(const Rgb& colour);

class Theme {
 public:
  Theme() = default;  // With no colour.

  static Theme ansi();              // The terminal's own 16 colours, which suit any background.
  static Theme on_any(bool exact);  // Middle tones, for a background that is not known.
  // Its tints are mixed with `background`. `exact`: the terminal has 24-bit colour.
  static Theme on(const Rgb& background, bool exact);

  // Gives an Ink or a Paper a colour, written "#rrggbb". Throws BadInput.
  void set(const std::string& role, std::string_view colour);

  // Replaces the row that the cursor is at the start of.
  std::string paint(const Line& line) const;
  std::string erase(Paper paper) const;  // From the cursor to the edge.

 private:
  std::string code(int layer, const Rgb& colour) const;
  std::string switch_to(const Style& style) const;

  std::map<Ink, std::string> inks_{{Ink::dim, "2"}, {Ink::comment, "2"}};
  std::map<Paper, std::string> papers_{{Paper::added_word, "7"}, {Paper::removed_word, "7"}};
  bool exact_ = false;
};

// `path` is absolute.
std::string file_link(std::string_view path);

}  // namespace tenon::tui
