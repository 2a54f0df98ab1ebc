// Errors and warnings in a file, and which of them an edit has brought. No I/O.
#pragma once

#include <map>
#include <vector>

#include "daemon/lsp/wire.hpp"

namespace tenon::lsp {

struct Problem {
  std::int64_t line = 0;  // From 1.
  bool is_error = true;
  std::string message;
  std::string code;  // The text of that line, by which it is known again when it has moved.
};
using Problems = std::vector<Problem>;

Problem make_problem(std::int64_t line, bool is_error, std::string_view message, const Positions& text);

// From a list of Diagnostic.
Problems problems_in(Peek diagnostics, std::string_view text);

Problems new_errors(const Problems& before, const Problems& now);

// A line for each, as far as `most`. The keys are the files' names.
std::string describe(const std::map<std::string, Problems>& problems, std::size_t most);

}  // namespace tenon::lsp
