#include "clients/cli/console.hpp"

#include <array>
#include <csignal>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t longest_line = 4'095;  // A terminal drops the rest.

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

int print_json(const json::value& value) {
  print(serialize(value) + '\n');
  return 0;
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_error(styled(Style::yellow, warning) + '\n');
}

std::string styled(Style style, std::string_view text) {
  static const bool colour = wants_colour();
  return colour ? fmt::format("\x1B[{}m{}\x1B[0m", static_cast<int>(style), printable(text)) : printable(text);
}

std::optional<TerminalSize> terminal_size(int fd) {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 && size.ws_row > 0 ? TerminalSize{size.ws_col, size.ws_row} : TerminalSize{};
}

bool is_attended() { return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0; }

std::optional<std::string> typed_line() {
  std::array<char, longest_line + 1> line;
  const ssize_t count = ::read(STDIN_FILENO, line.data(), line.size());
  if (count <= 0) return std::nullopt;
  return to_utf8(std::string(trim({line.data(), static_cast<std::size_t>(count)})));
}

std::string ask_line(std::string_view question) {
  print_error(printable(question));
  std::string line = typed_line().value_or("");
  if (line.size() >= longest_line) throw BadInput("that is more than a terminal's line holds: pipe it in");
  return line;
}

std::string ask_unseen(std::string_view question) {
  const NoEcho no_echo;
  return ask_line(question);
}

bool agrees(std::string_view question) {
  print_error(styled(Style::yellow, fmt::format("{} [y/N] ", question)));
  const std::string answer = lowercase(typed_line().value_or(""));
  return answer == "y" || answer == "yes";
}

Fd catch_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(::signalfd(-1, &signals, SFD_CLOEXEC));
}

bool take_interrupt(const Fd& interrupts) {
  signalfd_siginfo signal{};
  return ::read(interrupts.get(), &signal, sizeof signal) > 0;
}

}  // namespace tenon::cli
