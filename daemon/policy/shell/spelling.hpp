#pragma once

#include "daemon/policy/shell/script.hpp"

namespace tenon::policy {

// A word that is put together from its quoted and unquoted pieces.
class Spelling {
 public:
  // False if it has syntax that no unquoted word can have, or a substitution.
  bool add_unquoted(std::string_view text);
  bool add_double_quoted(std::string_view text);

  void add_literal(std::string_view text);
  void add_varying(std::string_view source);
  void add_home();
  void add(const Word& word);

  // Several where it has braces. Throws BadInput if they are too many.
  std::vector<Word> words() const;

 private:
  std::string pattern_;  // What was quoted is escaped with backslashes.
  bool varies_ = false;
};

// Where the first unescaped ` or $( starts, or npos.
std::size_t find_substitution(std::string_view text);

}  // namespace tenon::policy
