// What takes the keys from the editor for a while.
#pragma once

#include <functional>
#include <memory>

#include "clients/tui/input/editor.hpp"

namespace tenon::rpc {
struct Message;
}

namespace tenon::tui {

class Panel {
 public:
  virtual ~Panel() = default;

  virtual Frame view(Size size) = 0;
  virtual void press(const Key& key) = 0;
  // On the terminal's second screen, which leaves the history as it is.
  virtual bool fills_screen() const { return false; }

  bool closed = false;
  std::function<void(const rpc::Message&)> on_event;
};

inline Line title_line(std::string_view title) { return Line(title, {Ink::accent, bold}, Flow::clip); }
inline Line hint_line(std::string_view hint) { return Line(hint, {Ink::dim}, Flow::clip); }
inline bool dismisses(const Key& key) { return key.is("escape", "ctrl+c"); }

// Where the arrows move a selection among `count` things. Nothing for other keys.
std::optional<int> moved(const Key& key, int selected, int count);

// Asks for one line.
class TextPanel : public Panel {
 public:
  TextPanel(std::string title, std::string hint, std::function<void(const std::string&)> done, bool secret = false)
      : title_(std::move(title)), hint_(std::move(hint)), done_(std::move(done)), secret_(secret) {}

  Frame view(Size size) override;
  void press(const Key& key) override;

 private:
  std::string title_, hint_;
  std::function<void(const std::string&)> done_;
  bool secret_;
  Editor editor_;
};

// Lines to scroll through.
class Pager : public Panel {
 public:
  Pager(std::string title, Lines lines, bool at_end)
      : lines(std::move(lines)), title_(std::move(title)), top_(at_end ? end : 0) {}

  Frame view(Size size) override;
  void press(const Key& key) override;
  bool fills_screen() const override { return true; }

  void replace(std::string title, Lines others);  // If it was at the end, it stays there.

  Lines lines;
  std::function<Lines()> earlier;  // Asked when the top is passed.

 private:
  static constexpr int end = 1 << 30;
  std::string title_;
  int top_;
  Size size_{0, 0};
  Lines rows_;
};

}  // namespace tenon::tui
