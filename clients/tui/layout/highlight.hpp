// Colours source code line by line, from a table of languages. It knows comments, strings, numbers and keywords.
#pragma once

#include "clients/tui/layout/text.hpp"

namespace tenon::tui {

struct Language;

class Highlighter {
 public:
  // By a language's name or a file's path. What is unknown stays plain.
  explicit Highlighter(std::string_view name);

  // The line's text is clean(source).
  Line next(std::string_view source);

 private:
  std::pair<std::size_t, Ink> token(std::string_view line, std::size_t at);
  std::pair<std::size_t, Ink> until_closed(std::string_view rest, std::size_t from);

  const Language* language_ = nullptr;
  std::string_view closer_;  // Of the comment or string that is open.
  Ink open_ink_ = Ink::plain;
};

}  // namespace tenon::tui
