#include "clients/tui/panels/panel.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tenon::tui {

std::optional<int> moved(const Key& key, int selected, int count) {
  count = std::max(count, 1);
  if (key.is("up", "ctrl+p")) return (selected + count - 1) % count;
  if (key.is("down", "ctrl+n")) return (selected + 1) % count;
  if (key.is("pageup", "pagedown")) return std::clamp(selected + (key.is("pageup") ? -8 : 8), 0, count - 1);
  return std::nullopt;
}

Frame TextPanel::view(Size size) {
  Frame frame{{Line(), title_line(title_)}};
  Editor dots;
  dots.set(repeated("•", static_cast<int>(std::min<std::size_t>(editor_.unfolded().size(), 40))));
  frame.add((secret_ ? dots : editor_).view(Line("❯ ", {Ink::accent}), {size.columns, 3}));
  append(frame.rows, wrap(Line(hint_, {Ink::dim}), size.columns));
  return frame;
}

void TextPanel::press(const Key& key) {
  closed = dismisses(key) || key.is("enter");
  if (key.is("enter")) done_(editor_.unfolded());
  if (!closed) editor_.press(key);
}

Frame Pager::view(Size size) {
  if (std::exchange(size_, size).columns != size.columns) rows_ = wrap(lines, size.columns);
  const int height = std::max(size.rows - 1, 1), count = static_cast<int>(rows_.size());
  top_ = std::clamp(top_, 0, std::max(count - height, 0));
  Frame frame{{rows_.begin() + top_, rows_.begin() + std::min(top_ + height, count)}};
  frame.rows.resize(height);
  const Line place(fmt::format("{}%", 100 * std::min(top_ + height, count) / std::max(count, 1)), {Ink::dim});
  frame.rows.push_back(
      spread(title_line(' ' + title_).add("  ↑↓ pgup pgdn scroll · esc closes", {Ink::dim}), place, size.columns - 1));
  frame.rows.back().fill = Paper::band;
  return frame;
}

void Pager::replace(std::string title, Lines others) {
  if (top_ + size_.rows > std::ssize(rows_)) top_ = end;
  title_ = std::move(title);
  lines = std::move(others);
  size_.columns = 0;
}

void Pager::press(const Key& key) {
  closed = dismisses(key) || key.is("q", "ctrl+o");
  if (key.is("up", "k", "pageup", "b")) top_ -= key.is("up", "k") ? 1 : size_.rows - 2;
  if (key.is("down", "j", "pagedown", " ")) top_ += key.is("down", "j") ? 1 : size_.rows - 2;
  if (key.is("home", "g", "end", "G")) top_ = key.is("home", "g") ? 0 : end;
  if (top_ >= 0 || !earlier) return;
  Lines more = earlier();
  top_ += static_cast<int>(wrap(more, size_.columns).size());
  append(more, std::move(lines));
  lines = std::move(more);
  rows_ = wrap(lines, size_.columns);
}

}  // namespace tenon::tui
