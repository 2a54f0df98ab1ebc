#pragma once

#include "tools/map/tags.hpp"

namespace tenon::tools {

// About 300 tokens, which the smallest embedding models take.
inline constexpr std::size_t max_piece_size = 1'200;

struct CodePiece {
  std::string title;  // Of the definition that it mostly is, as "Class.method". May be empty.
  std::string text;   // Printable.
  int first = 0;      // Its lines, counted from 1.
  int last = 0;
};

// Cuts a text by its definitions, each with the comment above it. One that is too long is cut by its members, or else
// by lines, and tiny ones join their neighbours. Every line that is not blank is in one piece.
std::vector<CodePiece> pieces_of(std::string_view text, const std::vector<Symbol>& symbols);

}  // namespace tenon::tools
