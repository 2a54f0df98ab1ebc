#include "clients/tui/terminal.hpp"

#include <csignal>

#include <fmt/format.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

// Bracketed paste, focus reports, keys with modifiers in kitty's way and in xterm's, and the window's title.
constexpr std::string_view modes_on = "\x1b[?2004h\x1b[?1004h\x1b[>1u\x1b[>4;1m\x1b[22;2t";
constexpr std::string_view modes_off =
    "\x1b[23;2t\x1b[>4m\x1b[<u\x1b[?1004l\x1b[?2004l\x1b[m\x1b[?7h\x1b[?25h\x1b[?2026l";

termios usual;
volatile std::sig_atomic_t is_taken = 0, is_on_second_screen = 0;

void take() {
  if (::tcgetattr(STDIN_FILENO, &usual) != 0) throw_errno("cannot use the terminal");
  termios raw = usual;
  ::cfmakeraw(&raw);
  is_taken = 1;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  send(modes_on);
}

void give_back() {
  if (is_taken == 0) return;
  is_taken = 0;
  Terminal::use_second_screen(false);
  send(modes_off);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
}

void crash(int number) {
  give_back();
  std::ignore = std::signal(number, SIG_DFL);
  std::ignore = std::raise(number);
}

sigset_t set_of(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

}  // namespace

void send(std::string_view bytes) { std::ignore = write_all(STDOUT_FILENO, bytes); }

Terminal::Terminal() {
  const sigset_t heard = set_of({SIGWINCH, SIGTSTP, SIGTERM, SIGHUP, SIGINT, SIGQUIT});
  pthread_sigmask(SIG_BLOCK, &heard, nullptr);
  signals_ = Fd(::signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK));
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP}) std::ignore = std::signal(number, crash);
  take();
}

Terminal::~Terminal() { give_back(); }

Size Terminal::size() {
  const auto [columns, rows] = cli::terminal_size(STDOUT_FILENO).value_or(cli::TerminalSize{});
  return {columns, rows};
}

void Terminal::use_second_screen(bool on) {
  if ((is_on_second_screen != 0) == on) return;
  is_on_second_screen = on ? 1 : 0;
  send(on ? "\x1b[?1049h\x1b[H" : "\x1b[?1049l");
}

void Terminal::set_title(std::string_view title) { send(fmt::format("\x1b]2;{}\a", clean(title))); }
void Terminal::notify(std::string_view text) { send(fmt::format("\x1b]9;tenon: {}\x1b\\\a", clean(text))); }
void Terminal::copy(std::string_view text) { send(fmt::format("\x1b]52;c;{}\a", to_base64(text))); }

int Terminal::take_signal() const {
  signalfd_siginfo signal{};
  return ::read(signals(), &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

void Terminal::lend(const std::function<void()>& work) {
  // Meanwhile Ctrl-Z stops this process along with the others, and Ctrl-C is for those alone.
  const sigset_t stop = set_of({SIGTSTP}), interrupts = set_of({SIGINT, SIGQUIT});
  give_back();
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
  work();
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  for (const timespec no_wait{}; ::sigtimedwait(&interrupts, nullptr, &no_wait) > 0;) continue;
  take();
}

void Terminal::suspend() {
  lend([] { ::kill(0, SIGTSTP); });
}

}  // namespace tenon::tui
