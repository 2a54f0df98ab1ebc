#pragma once

#include "tools/shell/runner.hpp"

namespace tenon::tools {

// A program that reads a document on its input and prints what it makes of it.
struct Converter {
  std::string_view program, package;
  std::vector<std::string> arguments;
};

// Within limits of time, memory and output, as the document may be anybody's. Blocks. Throws Error and Cancelled.
std::string convert(Runner& runner, const Converter& converter, std::string_view bytes, const std::stop_token& stop);

}  // namespace tenon::tools
