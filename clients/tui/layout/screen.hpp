// The bytes that bring the terminal up to date. Finished lines are written once and scroll away as in any program;
// the frame below them is redrawn by difference. The cursor only ever moves relative to where it was left.
#pragma once

#include "clients/tui/layout/theme.hpp"

namespace tenon::tui {

class Screen {
 public:
  // `reflows`: the terminal wraps its rows anew when it gets narrower.
  explicit Screen(bool reflows) : reflows_(reflows) {}

  // One synchronized write, or nothing if nothing has changed. An empty frame leaves the cursor below the lines.
  std::string draw(const Lines& finished, Frame frame, Size size, const Theme& theme);

 private:
  struct Row {
    std::string bytes;
    int width = 0;
  };

  void move_to(int row);
  void erase_from(int row);
  void start_over(Size size);
  void print(const Line& line, const Theme& theme);

  bool reflows_;
  Size size_;
  std::vector<Row> shown_;
  Frame::Caret cursor_;
  bool cursor_shown_ = true;
  std::string out_;
};

}  // namespace tenon::tui
