// vi's keys, on top of the editor's own.
#pragma once

#include "clients/tui/input/editor.hpp"

namespace tenon::tui {

class Vi {
 public:
  // False leaves the key to others: all but Escape while inserting, and keys such as Enter.
  bool press(Editor& editor, const Key& key);

  bool inserting() const { return inserting_; }
  void start_inserting() { inserting_ = true; }

 private:
  // False if the command is not complete yet.
  bool run(Editor& editor, std::string_view command);
  bool operate(Editor& editor, char verb, int count, std::string_view object);
  void put(Editor& editor, bool after) const;
  void insert_at(Editor& editor, std::size_t place);

  bool inserting_ = true;
  std::string pending_;
};

}  // namespace tenon::tui
