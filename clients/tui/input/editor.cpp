#include "clients/tui/input/editor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "clients/cli/figures.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr std::size_t undo_steps = 100, most_chips = 4'000, chip_bytes = 4;
constexpr std::size_t paste_lines = 10, paste_bytes = 1'000;
constexpr char32_t first_chip = 0x10F000;
constexpr std::string_view chip_start = "\xF4\x8F";

bool is_not_space(char byte) { return byte != ' ' && byte != '\n' && byte != '\t'; }

}  // namespace

void Editor::replace(std::size_t from, std::size_t to, std::string_view text) {
  if (from == to && text.empty()) return;
  if (!std::exchange(typing_, false)) past_.push_back(now_);
  if (past_.size() > undo_steps) past_.pop_front();
  future_.clear();
  now_.text.replace(from, to - from, text);
  now_.caret = from + text.size();
}

void Editor::type(std::string_view character) {
  insert(character);
  typing_ = character != " ";
}

void Editor::cut(std::size_t from, std::size_t to) {
  if (from > to) std::swap(from, to);
  if (from < to) last_cut = text().substr(from, to - from);
  replace(from, to, "");
}

void Editor::paste(std::string_view text) {
  const std::size_t lines = split_lines(text).size();
  if (lines <= paste_lines && text.size() <= paste_bytes && text.find(chip_start) == std::string_view::npos)
    return insert(text);
  insert(Chip{"Pasted " + (lines > 1 ? counted(lines, "line") : counted(text.size(), "byte")), std::string(text)});
}

void Editor::insert(Chip chip) {
  if (chips_.size() == most_chips) throw BadInput("one message holds at most 4,000 pastes");
  chips_.push_back(std::move(chip));
  insert(encoded(first_chip + chips_.size() - 1));
}

const Chip* Editor::chip_at(std::size_t place) const {
  if (text().compare(place, 2, chip_start) != 0 || place + chip_bytes > text().size()) return nullptr;
  const std::size_t index = (text()[place + 2] & 0x3F) << 6 | (text()[place + 3] & 0x3F);
  return index < chips_.size() ? &chips_[index] : nullptr;
}

std::string Editor::unfolded() const {
  std::string all;
  for (std::size_t at = 0; at < text().size();) {
    const Chip* chip = chip_at(at);
    if (chip == nullptr) all += text()[at];
    if (chip != nullptr && chip->uri.empty()) all += chip->content;
    at += chip != nullptr ? chip_bytes : 1;
  }
  return all;
}

std::vector<Chip> Editor::attachments() const {
  std::vector<Chip> all;
  for (std::size_t at = 0; at < text().size(); ++at) {
    if (const Chip* chip = chip_at(at); chip != nullptr && !chip->uri.empty()) all.push_back(*chip);
  }
  return all;
}

void Editor::unfold() {
  for (std::size_t at = text().size(); at-- > 0;) {
    if (const Chip* chip = chip_at(at); chip != nullptr && chip->uri.empty())
      replace(at, at + chip_bytes, chip->content);
  }
}

void Editor::undo() {
  typing_ = false;
  if (past_.empty()) return;
  future_.push_back(std::exchange(now_, std::move(past_.back())));
  past_.pop_back();
}

void Editor::redo() {
  std::swap(past_, future_);
  undo();
  std::swap(past_, future_);
}

std::size_t Editor::after(std::size_t place) const {
  return place < text().size() ? place + first_glyph(std::string_view(text()).substr(place)).bytes : place;
}

std::size_t Editor::before(std::size_t place) const {
  std::size_t start = place - tail(std::string_view(text()).substr(0, place), 128).size();
  while (after(start) < place) start = after(start);
  return start;
}

std::size_t Editor::line_start(std::size_t place) const { return place == 0 ? 0 : text().rfind('\n', place - 1) + 1; }
std::size_t Editor::line_end(std::size_t place) const { return std::min(text().find('\n', place), text().size()); }

std::size_t Editor::word_start(bool (*is_inside)(char)) const {
  std::size_t at = caret();
  while (at > 0 && !is_inside(text()[at - 1])) --at;
  while (at > 0 && is_inside(text()[at - 1])) --at;
  return at;
}

std::size_t Editor::word_end() const {
  return std::find_if_not(std::find_if(text().begin() + caret(), text().end(), is_word_byte), text().end(),
                          is_word_byte) -
         text().begin();
}

void Editor::move_to(std::size_t place) {
  now_.caret = place;
  typing_ = false;
}

bool Editor::move_by_row(bool down) {
  const std::string_view all = text();
  std::vector<std::pair<std::size_t, std::size_t>> rows;  // The first and last place of each.
  const std::size_t start = line_start(caret()), last = line_end(std::min(line_end(caret()) + 1, all.size()));
  for (std::size_t at = start == 0 ? 0 : line_start(start - 1); at <= last;) {
    const std::size_t end = at + row_length(all.substr(at, line_end(at) - at), columns_, true);
    const bool wraps = end < line_end(at);
    rows.emplace_back(at, wraps ? before(end) : end);
    at = wraps ? end : end + 1;
  }
  const auto row = std::ranges::upper_bound(rows, caret(), {}, [](const auto& each) { return each.first; }) - 1;
  if (down ? row + 1 == rows.end() : row == rows.begin()) return false;
  const int column = width_of(all.substr(row->first, caret() - row->first));
  const auto [from, to] = row[down ? 1 : -1];
  move_to(from + (column == 0 ? 0 : row_length(all.substr(from, to - from), column, false)));
  return true;
}

void Editor::transpose() {
  const std::size_t middle = caret() == line_end(caret()) ? before(caret()) : caret(), from = before(middle),
                    to = after(middle);
  if (from < middle) replace(from, to, text().substr(middle, to - middle) + text().substr(from, middle - from));
}

std::optional<std::size_t> Editor::motion(const Key& key) const {
  if (key.is("left", "ctrl+b")) return before(caret());
  if (key.is("right", "ctrl+f")) return after(caret());
  if (key.is("home", "ctrl+a")) return line_start(caret());
  if (key.is("end", "ctrl+e")) return line_end(caret());
  if (key.is("alt+b", "alt+left", "ctrl+left")) return word_start(is_word_byte);
  if (key.is("alt+f", "alt+right", "ctrl+right")) return word_end();
  if (key.is("ctrl+home", "alt+<")) return 0;
  if (key.is("ctrl+end", "alt+>")) return text().size();
  return std::nullopt;
}

std::optional<std::size_t> Editor::cut_to(const Key& key) const {
  if (key.is("ctrl+w")) return word_start(is_not_space);
  if (key.is("alt+backspace", "ctrl+backspace")) return word_start(is_word_byte);
  if (key.is("alt+d", "ctrl+delete")) return word_end();
  if (key.is("ctrl+u")) return std::min(line_start(caret()), before(caret()));
  if (key.is("ctrl+k")) return std::max(line_end(caret()), after(caret()));
  return std::nullopt;
}

bool Editor::press(const Key& key) {
  if (key.kind != Key::Kind::text) typing_ = false;
  if (key.is_input()) {
    key.kind == Key::Kind::text ? type(key.text) : paste(key.text);
  } else if (const auto place = motion(key)) {
    move_to(*place);
  } else if (const auto end = cut_to(key)) {
    cut(caret(), *end);
  } else if (key.is("backspace", "shift+backspace", "ctrl+h")) {
    replace(before(caret()), caret(), "");
  } else if (key.is("delete", "ctrl+d")) {
    replace(caret(), after(caret()), "");
  } else if (key.is("shift+enter", "alt+enter", "ctrl+enter", "ctrl+j", "ctrl+y")) {
    insert(key.is("ctrl+y") ? last_cut : "\n");
  } else if (key.is("ctrl+_", "ctrl+-", "ctrl+/", "ctrl+shift+-")) {
    undo();
  } else if (key.is("alt+/")) {
    redo();
  } else if (key.is("ctrl+t")) {
    transpose();
  } else if (key.is("alt+e")) {
    unfold();
  } else {
    return key.is("up", "ctrl+p", "down", "ctrl+n") && move_by_row(key.is("down", "ctrl+n"));
  }
  return true;
}

Line Editor::shown(std::size_t from, std::size_t to) const {
  Line line;
  for (std::size_t at = from, end = 0; at < to; at = end) {
    const Chip* chip = chip_at(at);
    end = chip != nullptr ? at + chip_bytes : std::min(after(at), to);
    const std::string_view glyph = std::string_view(text()).substr(at, end - at);
    if (chip != nullptr) {
      line.add(fmt::format("[{}]", chip->label), {Ink::code});
    } else {
      clean(glyph).empty() ? line.add("�", {Ink::dim}) : line.add(glyph);
    }
  }
  return line;
}

Frame Editor::view(const Line& lead, Size size) {
  const int margin = lead.width(), most = std::max(size.rows, 1);
  columns_ = std::max(size.columns - margin - 1, 2);
  std::size_t first = line_start(caret());
  for (int n = 1; n < most && first > 0; ++n) first = line_start(first - 1);
  Frame frame;
  for (std::size_t from = first; from <= text().size() && (!frame.caret || std::ssize(frame.rows) < most);
       from = line_end(from) + 1) {
    const Line line = shown(from, line_end(from));
    const std::string all = line.text();
    const std::size_t mark = from == line_start(caret()) ? shown(from, caret()).text().size() : std::string::npos;
    std::size_t at = 0;
    do {
      const std::size_t end = at + row_length(std::string_view(all).substr(at), columns_, true);
      if (mark >= at && mark <= end)
        frame.caret = {static_cast<int>(frame.rows.size()),
                       margin + width_of(std::string_view(all).substr(at, mark - at))};
      Line row = from + at == 0 ? lead : Line(repeated(" ", margin));
      frame.rows.push_back(clipped(row.add(line.slice(at, end)), size.columns));
      at = end;
    } while (at < all.size());
  }
  const int hidden = std::max(frame.caret->row + 1 - most, 0);
  frame.rows.erase(frame.rows.begin(), frame.rows.begin() + hidden);
  frame.rows.resize(std::min<std::size_t>(frame.rows.size(), most));
  frame.caret->row -= hidden;
  return frame;
}

}  // namespace tenon::tui
