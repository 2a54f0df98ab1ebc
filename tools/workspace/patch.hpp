// The patch format that OpenAI's models are trained on, with no I/O. All views point into the patch's text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

struct Hunk {
  struct Line {
    char mark;  // ' ' keeps it, '-' removes it and '+' adds it.
    std::string_view text;
  };
  std::vector<std::string_view> anchors;  // The text after each "@@", outermost first.
  std::vector<Line> lines;
  bool at_end = false;
};

struct FilePatch {
  enum class Kind : char { add, remove, update } kind;
  std::string_view path;
  std::string_view move_to;
  std::string content;  // Of a file to add.
  std::vector<Hunk> hunks;
};

// Throws BadInput, naming the line.
std::vector<FilePatch> parse_patch(std::string_view patch);

struct Patched {
  std::string text;
  bool tolerant = false;  // Some lines differed from the hunk's in typographic punctuation or trailing blanks.
};

// Kept lines keep their bytes, new ones end as their neighbour does, and a missing final newline stays missing.
// Throws Error for a hunk that fits nowhere, or in several places with nothing to choose by.
Patched apply_hunks(std::string_view text, const std::vector<Hunk>& hunks);

}  // namespace tenon::tools
