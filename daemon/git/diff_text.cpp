#include "daemon/git/diff_text.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::git {
namespace {

// Git writes an unusual name as a string of C.
std::string unquoted(std::string_view text) {
  constexpr std::string_view letters = "abtnvfr";  // For the codes from 7 on.
  std::string name;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] != '\\') {
      name += text[at];
      continue;
    }
    const std::string_view escape = text.substr(++at, 3);
    unsigned code = static_cast<unsigned char>(escape[0]);
    if (const std::size_t letter = letters.find(escape[0]); letter != npos) code = 7 + letter;
    if (const auto [end, error] = std::from_chars(escape.begin(), escape.end(), code, 8); error == std::errc())
      at += end - escape.begin() - 1;
    name += static_cast<char>(code);
  }
  return name;
}

// From a line such as "+++ b/name". Empty for any other, and for /dev/null.
std::string name_in_heading(std::string_view line) {
  if (!line.starts_with("--- ") && !line.starts_with("+++ ")) return "";
  const std::string_view written = line.substr(4, line.find_first_of("\t\n") - 4);
  if (written == "/dev/null") return "";
  const std::string name = written.starts_with('"') ? unquoted(written) : std::string(written);
  return name.substr(name.find('/') + 1);
}

}  // namespace

std::string without_files(std::string_view diff, const std::function<bool(const std::string&)>& is_withheld) {
  const std::vector<std::string_view> lines = tools::split_lines(diff);
  const auto opening = [](std::string_view start) {
    return [start](std::string_view line) { return line.starts_with(start); };
  };
  const auto names_one = [&](std::string_view line) {
    const std::string name = name_in_heading(line);
    return !name.empty() && is_withheld(name);
  };
  std::string kept;
  for (auto first = lines.begin(), end = first; first != lines.end(); first = end) {
    end = std::find_if(first + 1, lines.end(), opening("diff --git "));
    if (std::any_of(first, std::find_if(first, end, opening("@@")), names_one)) continue;
    for (auto line = first; line != end; ++line) kept += *line;
  }
  return kept;
}

}  // namespace tenon::git
