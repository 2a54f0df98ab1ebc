#include "clients/cli/console.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/format.h>
#include <termios.h>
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

// Keeps what is typed off the screen. The terminal is put back even if a signal ends the program.
class NoEcho {
 public:
  NoEcho() {
    ::tcgetattr(STDIN_FILENO, &usual);
    for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) std::ignore = std::signal(number, end_by);
    std::ignore = std::signal(SIGTSTP, SIG_IGN);  // The shell would turn the echo on again.
    termios silent = usual;
    silent.c_lflag = (silent.c_lflag & ~ECHO) | ECHONL;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  }
  NoEcho(const NoEcho&) = delete;
  NoEcho& operator=(const NoEcho&) = delete;
  ~NoEcho() { restore(); }

 private:
  // What is left of a paste is dropped, or the shell would get it.
  static void restore() { ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual); }

  static void end_by(int number) {
    restore();
    ::_exit(128 + number);
  }

  static inline termios usual;
};

}  // namespace

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw_errno("cannot write the output");
}

void print_error(std::string_view text) { std::ignore = write_all(STDERR_FILENO, text); }

std::string styled(Style style, std::string_view text) {
  static const bool colour = wants_colour();
  return colour ? fmt::format("\x1B[{}m{}\x1B[0m", static_cast<int>(style), printable(text)) : printable(text);
}

std::string ask_line(std::string_view question) {
  print_error(printable(question));
  std::array<char, 4'096> line;  // A terminal's longest.
  const ssize_t count = ::read(STDIN_FILENO, line.data(), line.size());
  if (count < 0) throw_errno("cannot read the terminal");
  if (count == std::ssize(line)) throw BadInput("that is more than a terminal's line holds: pipe it in");
  return to_utf8(std::string(trim({line.data(), static_cast<std::size_t>(count)})));
}

std::string ask_unseen(std::string_view question) {
  const NoEcho no_echo;
  return ask_line(question);
}

bool agrees(std::string_view question) {
  print_error(styled(Style::yellow, fmt::format("{} [y/N] ", question)));
  std::array<char, 256> line{};
  const ssize_t count = std::max<ssize_t>(::read(STDIN_FILENO, line.data(), line.size()), 0);
  const std::string answer = lowercase(trim(std::string_view(line.data(), count)));
  return answer == "y" || answer == "yes";
}

}  // namespace tenon::cli
