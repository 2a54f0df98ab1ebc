#include "tools/search/pattern.hpp"

#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {

bool Pattern::is_beyond_ascii() const { return !is_ascii(text); }

bool Pattern::seeks_cr() const {
  const std::string lower = lowercase(text);
  return lower.find("\\r") != npos || lower.find("\\x0d") != npos;
}

bool Pattern::ends_lines_at_crlf() const { return text.find('$') != npos && !seeks_cr(); }

}  // namespace tenon::tools
