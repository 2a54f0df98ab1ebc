// What the user gave on the command line, as the daemon takes it.
#pragma once

#include <fmt/ranges.h>

#include "clients/cli/command.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {

// Several arguments as one text, so that it needs no quotes.
inline std::string joined(const Given& given, std::string_view name) {
  return to_utf8(fmt::format("{}", fmt::join(given.all(name), " ")));
}

// Throws BadInput for a name that JSON cannot carry.
inline std::string absolute_path(const std::string& path = ".") {
  if (path.empty()) throw BadInput("the path is empty");
  std::string whole = path == "." ? fs::current_path() : fs::absolute(path);
  if (!is_utf8(whole)) throw BadInput(whole + " is not valid UTF-8");
  return whole;
}

}  // namespace tenon::cli
