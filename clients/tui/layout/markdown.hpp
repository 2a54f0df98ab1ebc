// Markdown as lines, whole or as it streams in.
#pragma once

#include "clients/tui/layout/text.hpp"

namespace tenon::tui {

// Only tables and rules depend on `columns`: other lines are wrapped when they are shown.
Lines markdown(std::string_view text, int columns);

// However the text is cut into pieces, the same lines come out.
class MarkdownStream {
 public:
  void add(std::string_view piece);

  // The lines that no further text can change. Each is given once.
  Lines take_settled(int columns);
  // What follows them, as it looks so far.
  const Lines& rest(int columns);

 private:
  std::string source_;     // From the start of a top-level block.
  std::size_t given_ = 0;  // Lines of it that have been taken.
  bool continues_ = false;
  bool has_new_line_ = false;
  Lines rest_;
  int rest_columns_ = 0;  // 0 if `rest_` is stale.
};

}  // namespace tenon::tui
