#include "clients/cli/console.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/fd.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

bool wants_colour() {
  if (::isatty(STDERR_FILENO) == 0) return false;
  const Environment environment = current_environment();
  return variable(environment, "NO_COLOR").empty() && variable(environment, "TERM") != "dumb";
}

}  // namespace

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw_errno("cannot write the output");
}

void print_error(std::string_view text) { std::ignore = write_all(STDERR_FILENO, text); }

std::string styled(Style style, std::string_view text) {
  static const bool colour = wants_colour();
  return colour ? fmt::format("\x1B[{}m{}\x1B[0m", static_cast<int>(style), printable(text)) : printable(text);
}

bool agrees(std::string_view question) {
  print_error(styled(Style::yellow, fmt::format("{} [y/N] ", question)));
  std::array<char, 256> line{};
  const ssize_t count = std::max<ssize_t>(::read(STDIN_FILENO, line.data(), line.size()), 0);
  const std::string answer = lowercase(trim(std::string_view(line.data(), count)));
  return answer == "y" || answer == "yes";
}

}  // namespace tenon::cli
