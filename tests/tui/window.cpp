#include "window.hpp"

#include <array>
#include <iterator>
#include <sstream>

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "clients/tui/layout/text.hpp"
#include "protocol/types/error.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {
namespace {

std::string row_text(const VTermScreenCell* cells, int count) {
  std::string row;
  for (int n = 0; n < count; n += std::max<int>(cells[n].width, 1)) {
    if (cells[n].chars[0] == 0) row += ' ';
    for (int k = 0; k < VTERM_MAX_CHARS_PER_CELL && cells[n].chars[k] != 0; ++k) row += tui::encoded(cells[n].chars[k]);
  }
  return row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
}

int push_line(int columns, const VTermScreenCell* cells, void* history) {
  *static_cast<std::string*>(history) += row_text(cells, columns);
  return 1;
}

}  // namespace

int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

Window::Window(const Sandbox& box, std::vector<std::string> command, const Environment& more)
    : terminal_(vterm_new(24, 80)) {
  static constexpr VTermScreenCallbacks callbacks{.sb_pushline = push_line};
  vterm_set_utf8(terminal_, 1);
  VTermScreen* screen = vterm_obtain_screen(terminal_);
  vterm_screen_set_callbacks(screen, &callbacks, &history_);
  vterm_screen_enable_altscreen(screen, 1);
  vterm_screen_reset(screen, 1);

  Shell shell = box.shell;
  shell.terminal = true;
  shell.env["TERM"] = "xterm-256color";
  shell.env["XTERM_VERSION"] = "libvterm";  // Like xterm, it cuts its rows when it gets narrower.
  shell.env["PATH"] = fmt::format("{}:{}", TENON_BIN_DIR, shell.env["PATH"]);
  for (const auto& [name, value] : more) shell.env[name] = value;
  process_ = box.start(std::move(command), &shell);
  output_ = process_->take_output();
  resize(80, 24);
}

void Window::resize(int columns, int rows) {
  vterm_set_size(terminal_, rows, columns);
  const winsize size{static_cast<unsigned short>(rows), static_cast<unsigned short>(columns)};
  ::ioctl(output_.get(), TIOCSWINSZ, &size);
}

bool Window::read(std::string_view what) {
  wait_readable({output_.get()}, fmt::format("{}, on this screen:\n{}", what, screen()));
  std::array<char, 65'536> buffer;
  const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
  if (count <= 0) return false;
  bytes.append(buffer.data(), count);
  vterm_input_write(terminal_, buffer.data(), count);
  type({buffer.data(), vterm_output_read(terminal_, buffer.data(), buffer.size())});
  return true;
}

// As a terminal does, it shows nothing of a synchronized write before its end.
void Window::wait_until(std::string_view what, const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (bytes.rfind("\x1b[?2026h") + 1 > bytes.rfind("\x1b[?2026l") + 1 || !holds()) {
    if (!read(what) || std::chrono::steady_clock::now() > deadline)
      throw Error(fmt::format("no \"{}\" came on:\n{}", what, everything()));
  }
}

void Window::wait_for(std::string_view text) {
  wait_until(text, [&] { return everything().find(text) != std::string::npos; });
}

void Window::wait_until_gone(std::string_view text) {
  wait_until(fmt::format("end of {}", text), [&] { return screen().find(text) == std::string::npos; });
}

void Window::wait_until_idle() { wait_until_gone("esc interrupts"); }

int Window::wait_for_exit() {
  while (read("the end")) continue;
  return process_->finish().status;
}

std::string Window::screen() const {
  int rows = 0, columns = 0;
  vterm_get_size(terminal_, &rows, &columns);
  std::string text;
  std::vector<VTermScreenCell> cells(columns);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column)
      vterm_screen_get_cell(vterm_obtain_screen(terminal_), {row, column}, &cells[column]);
    text += row_text(cells.data(), columns);
  }
  return text;
}

VTermPos Window::cursor() const {
  VTermPos place{};
  vterm_state_get_cursorpos(vterm_obtain_state(terminal_), &place);
  return place;
}

bool Window::is_raw() const {
  termios modes{};
  ::tcgetattr(output_.get(), &modes);
  return (modes.c_lflag & (ICANON | ECHO)) != (ICANON | ECHO);
}

std::vector<std::string> asking_for_help(const std::string& command) {
  std::istringstream words(command + " --help");
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

}  // namespace tenon::test
