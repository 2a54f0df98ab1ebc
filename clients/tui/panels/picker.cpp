#include "clients/tui/panels/picker.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

bool has_every_word(const Item& item, const std::string& query) {
  const std::string text = lowercase(fmt::format("{} {} {}", item.label, item.mark.text(), item.detail));
  return std::ranges::all_of(std::views::split(query, ' '), [&](const auto& word) {
    return text.find(std::string(word.begin(), word.end())) != std::string::npos;
  });
}

}  // namespace

Line current_mark(bool is_current) { return Line(is_current ? "✓" : "", {Ink::good}); }

Lines menu_rows(const std::vector<const Item*>& items, int selected, Size size) {
  const int count = static_cast<int>(items.size()), height = std::min(count, std::max(size.rows, 1));
  const int first = std::clamp(selected - height / 2, 0, count - height);
  int labels = 0;
  for (const Item* item : items) labels = std::max(labels, width_of(head(item->label, 300)));
  Lines rows;
  for (int n = first; n < first + height; ++n) {
    const Item& item = *items[n];
    const bool is_selected = n == selected, has_more = !item.detail.empty() || !item.mark.spans.empty();
    const int room = has_more ? std::min(labels, size.columns * 11 / 20) : size.columns;
    Line row(is_selected ? "❯ " : "  ", {Ink::accent, bold});
    row.add(clipped(Line(item.label, {is_selected ? Ink::accent : Ink::plain, is_selected ? bold : 0}), room));
    if (has_more)
      row.add(repeated(" ", room + 4 - row.width()))
          .add(item.mark)
          .add(item.mark.spans.empty() ? "" : " ")
          .add(item.detail, {Ink::dim});
    rows.push_back(clipped(row, size.columns));
  }
  return rows;
}

std::vector<const Item*> Picker::shown() const {
  std::vector<const Item*> all;
  const std::string words = lowercase(query());
  for (const Item& item : items_) {
    if (has_every_word(item, words)) all.push_back(&item);
  }
  for (const Item& item : found) all.push_back(&item);
  return all;
}

void Picker::set_items(std::vector<Item> items) {
  const std::vector<const Item*> before = shown();
  const std::string label = selected_ < std::ssize(before) ? before[selected_]->label : "";
  items_ = std::move(items);
  const std::vector<const Item*> now = shown();
  if (selected_ < std::ssize(now) && now[selected_]->label == label) return;
  const auto same = std::ranges::find(now, label, &Item::label);
  selected_ = same == now.end() ? 0 : static_cast<int>(same - now.begin());
}

Frame Picker::view(Size size) {
  const std::vector<const Item*> items = shown();
  Frame frame{{Line()}};
  frame.add(query_.view(clipped(title_line(title_), size.columns - 12).add("  "), {size.columns, 1}));
  if (query_.empty()) frame.rows.back().add("type to search", {Ink::dim});
  append(frame.rows, items.empty() ? wrap(lines_of(empty, {Ink::dim}, "  "), size.columns)
                                   : menu_rows(items, selected_, {size.columns, std::min(size.rows - 4, 10)}));
  frame.rows.push_back(
      hint_line(fmt::format("  ↑↓ · enter chooses · esc closes{}",
                            items.size() > 10 ? fmt::format(" · {} of {}", selected_ + 1, items.size()) : "")));
  return frame;
}

void Picker::press(const Key& key) {
  const std::vector<const Item*> items = shown();
  if (dismisses(key)) {
    closed = true;
  } else if (key.is("enter")) {
    closed = selected_ < std::ssize(items);
    if (closed) std::function(items[selected_]->choose)();
  } else if (const auto place = moved(key.is("ctrl+r") ? Key{Key::Kind::named, "down"} : key, selected_,
                                      static_cast<int>(items.size()))) {
    selected_ = *place;
  } else if (const std::string before = query(); query_.press(key) && query() != before) {
    selected_ = 0;
    found.clear();
    if (on_query) on_query();
  }
}

}  // namespace tenon::tui
