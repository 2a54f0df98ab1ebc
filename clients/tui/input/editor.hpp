// A text of several lines with a caret, readline's keys and undo.
#pragma once

#include <deque>

#include "clients/tui/input/keys.hpp"
#include "clients/tui/layout/text.hpp"

namespace tenon::tui {

// A long paste or an attachment. In the text it is one character, from a private range of Unicode.
struct Chip {
  std::string label;
  std::string content;
  std::string uri;  // Only of an attachment.
};

class Editor {
 public:
  // False if the key means nothing here, like Up in the first row.
  bool press(const Key& key);

  const std::string& text() const { return now_.text; }
  std::size_t caret() const { return now_.caret; }
  bool empty() const { return now_.text.empty(); }

  std::string unfolded() const;  // With the pastes, and without the attachments.
  std::vector<Chip> attachments() const;

  // Each of these can be undone. The caret ends after the new text.
  void replace(std::size_t from, std::size_t to, std::string_view text);
  void insert(std::string_view text) { replace(caret(), caret(), text); }
  void set(std::string_view text) { replace(0, now_.text.size(), text); }
  void paste(std::string_view text);
  void insert(Chip chip);
  void cut(std::size_t from, std::size_t to);

  void move_to(std::size_t place);
  bool move_by_row(bool down);
  void undo();
  void redo();

  // Places in the text.
  std::size_t before(std::size_t place) const;
  std::size_t after(std::size_t place) const;
  std::size_t line_start(std::size_t place) const;
  std::size_t line_end(std::size_t place) const;

  // The rows around the caret. The first starts with `lead`, and the others with as much space.
  Frame view(const Line& lead, Size size);

  std::string last_cut;

 private:
  struct State {
    std::string text;
    std::size_t caret = 0;
  };

  const Chip* chip_at(std::size_t place) const;
  std::size_t word_start(bool (*is_inside)(char)) const;
  std::size_t word_end() const;
  std::optional<std::size_t> motion(const Key& key) const;
  std::optional<std::size_t> cut_to(const Key& key) const;
  void type(std::string_view character);
  void unfold();
  void transpose();
  Line shown(std::size_t from, std::size_t to) const;

  State now_;
  std::deque<State> past_, future_;
  std::vector<Chip> chips_;
  bool typing_ = false;  // A word is undone as one.
  int columns_ = 80;
};

}  // namespace tenon::tui
