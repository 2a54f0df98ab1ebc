#include "clients/tui/layout/screen.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tenon::tui {

// Going down by newlines scrolls when it must.
void Screen::move_to(int row) {
  out_ += '\r';
  out_ += row < cursor_.row ? fmt::format("\x1b[{}A", cursor_.row - row) : std::string(row - cursor_.row, '\n');
  cursor_ = {row, 0};
}

// Not from the first column: in the top left corner, some terminals would copy the screen into their history.
void Screen::erase_from(int row) {
  move_to(row);
  out_ += "\x1b[C\x1b[J\r\x1b[K";
  shown_.resize(std::min<std::size_t>(shown_.size(), row));
}

void Screen::start_over(Size size) {
  size_ = size;
  if (shown_.empty()) return;
  if (reflows_) {
    int above = cursor_.column / size.columns;
    for (int row = 0; row < cursor_.row; ++row) above += std::max(shown_[row].width - 1, 0) / size.columns + 1;
    cursor_.row = above;
  }
  erase_from(0);
}

void Screen::print(const Line& line, const Theme& theme) {
  const Lines rows = wrap(line, size_.columns);
  if (line.flow == Flow::terminal && rows.size() > 1) {
    erase_from(0);
    out_ += theme.paint(line);
    if (rows.back().width() < size_.columns) out_ += theme.erase(line.fill);
    out_ += "\r\n";
    return;
  }
  for (const Line& row : rows) out_ += theme.paint(row) + "\r\n";
  shown_.erase(shown_.begin(), shown_.begin() + std::min(shown_.size(), rows.size()));
}

std::string Screen::draw(const Lines& finished, Frame frame, Size size, const Theme& theme) {
  if (size != size_) start_over(size);
  if (!finished.empty()) move_to(0);
  for (const Line& line : finished) print(line, theme);

  const int excess = std::max(static_cast<int>(frame.rows.size()) - size.rows, 0);
  keep_last(frame.rows, size.rows);
  const int count = static_cast<int>(frame.rows.size());
  Frame::Caret caret{std::max(count - 1, 0), 0};
  if (frame.caret) caret = {std::max(frame.caret->row - excess, 0), std::min(frame.caret->column, size.columns - 1)};
  bool wanders = !out_.empty();
  if (std::ssize(shown_) > count) erase_from(count);
  shown_.resize(count);
  for (int row = 0; row < count; ++row) {
    std::string bytes = theme.paint(frame.rows[row]);
    if (bytes == shown_[row].bytes) continue;
    move_to(row);
    out_ += fmt::format("\x1b[?7l{}\x1b[?7h", bytes);  // One row, even if the terminal measures it otherwise.
    shown_[row] = {std::move(bytes), frame.rows[row].width()};
    wanders = wanders || row != caret.row;
  }

  const bool shows = frame.caret || count == 0;
  if (out_.empty() && caret.row == cursor_.row && caret.column == cursor_.column && shows == cursor_shown_) return "";
  move_to(caret.row);
  if (caret.column > 0) out_ += fmt::format("\x1b[{}C", caret.column);
  cursor_ = caret;
  cursor_shown_ = shows;
  return fmt::format("\x1b[?2026h{}{}{}\x1b[?2026l", wanders || !shows ? "\x1b[?25l" : "", std::exchange(out_, ""),
                     shows ? "\x1b[?25h" : "");
}

}  // namespace tenon::tui
