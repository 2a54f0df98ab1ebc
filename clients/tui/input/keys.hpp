// What a terminal sends, as keys, pastes and answers to queries.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tui {

struct Key {
  enum class Kind : char {
    text,        // One character.
    named,       // Such as "enter", "ctrl+a" or "ctrl+alt+shift+left".
    paste,       // With newlines for line ends.
    background,  // The terminal's colour, as "rgb:RRRR/GGGG/BBBB".
    report,      // "focus", "blur", or "attributes", which every terminal answers.
  };

  // For a character too, as in is("q").
  template <class... Names>
  bool is(const Names&... names) const {
    return (kind == Kind::named || kind == Kind::text) && ((text == names) || ...);
  }
  bool is_input() const { return kind == Kind::text || kind == Kind::paste; }
  bool operator==(const Key&) const = default;

  Kind kind = Kind::text;
  std::string text;
};

// Reads the usual sequences, xterm's modifyOtherKeys and kitty's. Unknown ones are dropped.
class KeyDecoder {
 public:
  std::vector<Key> feed(std::string_view bytes);

  // Whether what has come is a key by itself, like Escape, unless more follows at once. `flush` takes it for that.
  bool is_unsure() const { return !pasting_ && pending_.starts_with('\x1b') && pending_.size() <= 2; }
  std::vector<Key> flush();

 private:
  std::size_t take(std::string_view bytes, std::vector<Key>& keys);
  std::size_t take_paste(std::string_view bytes, std::vector<Key>& keys);

  std::string pending_;
  std::string paste_;
  bool pasting_ = false;
};

}  // namespace tenon::tui
