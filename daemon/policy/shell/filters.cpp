// sed and awk can write files and run commands. These know the scripts that plainly do neither.
#include <algorithm>

#include "daemon/policy/shell/programs.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

void skip(std::string_view& script, std::string_view characters) {
  script.remove_prefix(std::min(script.find_first_not_of(characters), script.size()));
}

// Versions of sed differ on a delimiter in brackets, so that fails too.
bool skip_past(std::string_view& script, char delimiter) {
  int brackets = 0;
  for (std::size_t at = 0; at < script.size() && script[at] != '\n'; at += script[at] == '\\' ? 2 : 1) {
    if (script[at] == delimiter) {
      script.remove_prefix(at + 1);
      return brackets == 0;
    }
    if (script[at] == '[') ++brackets;
    if (script[at] == ']' && brackets > 0 && script[at - 1] != '[' && script[at - 1] != '^') --brackets;
  }
  return false;
}

}  // namespace

bool sed_only_prints(std::string_view script) {
  for (;;) {
    skip(script, "0123456789$,+~!;{} \npdqQ=nNgGhHxl");  // Line numbers, and commands without arguments.
    if (script.empty()) return true;
    if (script[0] == '/') {
      script.remove_prefix(1);
      if (!skip_past(script, '/')) return false;
    } else if (script[0] == 's' && holds_any("/|#,@:", script.substr(1, 1))) {
      const char delimiter = script[1];
      script.remove_prefix(2);
      if (!skip_past(script, delimiter)) return false;  // The pattern,
      if (!skip_past(script, delimiter)) return false;  // and its replacement.
      skip(script, "gpiI0123456789");
    } else {
      return false;
    }
  }
}

bool awk_only_prints(std::string_view script) {
  if (any_word("system getline ENVIRON ARGV SYMTAB @ \\\n",
               [&](std::string_view word) { return holds(script, word); })) {
    return false;
  }
  const std::size_t print = script.find("print");
  return print == std::string_view::npos || !holds_any(script.substr(print), ">|");
}

}  // namespace tenon::policy
