#include "tools/search/pattern.hpp"

#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {

bool Pattern::is_beyond_ascii() const { return !is_ascii(text); }

bool Pattern::seeks_cr() const {
  if (literal) return false;
  for (std::size_t at = text.find('\\'); at != npos; at = text.find('\\', at + 2)) {
    if (text[at + 1] == 'r' || lowercase(text.substr(at + 1, 3)) == "x0d") return true;
  }
  return false;
}

bool Pattern::ends_lines_at_crlf() const { return text.find('$') != npos && !seeks_cr(); }

}  // namespace tenon::tools
