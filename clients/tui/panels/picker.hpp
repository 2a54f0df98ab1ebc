// A list to choose from, which typing narrows.
#pragma once

#include "clients/tui/panels/panel.hpp"

namespace tenon::tui {

struct Item {
  std::string label;
  std::string detail;
  std::function<void()> choose;
  Line mark;  // Before the detail.
};

Line current_mark(bool is_current);

// The rows around the selected one.
Lines menu_rows(const std::vector<const Item*>& items, int selected, Size size);

class Picker : public Panel {
 public:
  Picker(std::string title, std::vector<Item> items, int selected = 0)
      : title_(std::move(title)), items_(std::move(items)), selected_(selected) {}

  Frame view(Size size) override;
  void press(const Key& key) override;

  // The selection stays on its item.
  void set_items(std::vector<Item> items);
  std::string query() const { return query_.unfolded(); }

  std::vector<Item> found;  // For the query, by somebody else. They follow the items that match.
  std::function<void()> on_query;
  std::string empty = "Nothing matches.";

 private:
  std::vector<const Item*> shown() const;

  std::string title_;
  std::vector<Item> items_;
  int selected_;
  Editor query_;
};

}  // namespace tenon::tui
