#pragma once

#include <string>
#include <string_view>

namespace tenon::checks {

// What is worth reading in the output of a test runner, compiler or linter: of a run that passed its last lines, and of
// one that failed all but what is known to be noise. Past about `limit` bytes, the lines around each failure. No I/O.
std::string digest(std::string_view output, bool failed, std::size_t limit);

}  // namespace tenon::checks
