#include "clients/cli/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

std::string bar_of(double length, bool is_terminal) {
  if (!is_terminal) return std::string(static_cast<std::size_t>(std::ceil(length)), '#');
  constexpr std::array<std::string_view, 9> blocks{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  std::string text;
  for (auto eighths = static_cast<int>(std::ceil(8 * length)); eighths > 0; eighths -= 8) {
    text += blocks[std::min(eighths, 8)];
  }
  return text;
}

}  // namespace

void Chart::add(Line line) {
  widths_.resize(line.cells.size());
  for (std::size_t n = 0; n < widths_.size(); ++n) widths_[n] = std::max(widths_[n], line.cells[n].size());
  largest_ = std::max(largest_, line.size);
  has_notes_ = has_notes_ || !line.note.empty();
  lines_.push_back(std::move(line));
}

std::string Chart::draw() const {
  constexpr std::size_t least_width = 8;  // Of a name, a bar or a note.
  const std::optional<TerminalSize> terminal = terminal_size(STDOUT_FILENO);
  std::size_t room = terminal ? terminal->columns : 120;
  const auto take = [&](std::size_t wanted) { return std::exchange(room, room - std::min(room, wanted)) - room; };
  for (std::size_t n = 1; n < widths_.size(); ++n) take(widths_[n] + 2);
  const std::size_t name_width = take(std::min(widths_[0], std::max(room, 2 * least_width + 2) - least_width - 2));
  take(2);
  const std::size_t bar_width = take(has_notes_ ? std::clamp<std::size_t>(room / 3, least_width, 24) : 40);
  take(2);

  std::string text;
  for (const Line& line : lines_) {
    const std::string& name = line.cells[0];
    std::string row = fmt::format(
        "{:<{}}", name.size() <= name_width || name_width == 0 ? name : "…" + std::string(tail(name, name_width - 1)),
        name_width);
    for (std::size_t n = 1; n < widths_.size(); ++n) row += fmt::format("  {:>{}}", line.cells[n], widths_[n]);
    const double length = line.size > 0 ? static_cast<double>(bar_width) * line.size / largest_ : 0;
    row += fmt::format("  {:<{}}  {}", bar_of(length, terminal.has_value()), bar_width,
                       room >= least_width ? summary(line.note, room - 3) : "");
    text.append(row, 0, row.find_last_not_of(' ') + 1).push_back('\n');
  }
  return printable(text);
}

}  // namespace tenon::cli
