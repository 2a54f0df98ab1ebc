#include <fmt/format.h>

#include "protocol/types/version.hpp"
#include "scripts/manual/manual.hpp"
#include "scripts/manual/syntax.hpp"

namespace tenon::manual {
namespace {

// As a line of roff, in which dashes and quotes stay the characters that a shell needs.
std::string roff(std::string text) {
  for (const auto& [from, to] : {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}})
    text = replaced(text, from, to);
  return text;
}

}  // namespace

std::string man_page() {
  std::string commands;
  for (const Syntax& syntax : command_line()) {
    commands += fmt::format(".SS {}\n{}.\n", roff(syntax.usage()), roff(syntax.help));
    for (const Argument& argument : syntax.described_arguments())
      commands += fmt::format(".TP\n.B {}\n{}.\n", roff(argument.usage()), roff(argument.help));
  }
  return fmt::format(
#include "tenon.1.in.inc"
      , fmt::arg("version", version()), fmt::arg("commands", commands));
}

}  // namespace tenon::manual
