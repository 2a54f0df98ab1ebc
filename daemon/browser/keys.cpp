#include "daemon/browser/keys.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

constexpr int shift_bit = 8;
constexpr std::size_t most_key_events = 1000;

struct Key {
  std::string name;
  std::string code;  // Its place on a US keyboard.
  int number = 0;    // As in Windows.
  std::string text;
  int modifier = 0;
};

struct NamedKey {
  std::string_view name, alias;
  int number = 0;
  int modifier = 0;
};

constexpr auto named_keys = std::to_array<NamedKey>({
    {"Enter", "return", 13},
    {"Tab", "tab", 9},
    {"Escape", "esc", 27},
    {"Backspace", "backspace", 8},
    {"Delete", "del", 46},
    {"Insert", "ins", 45},
    {"Home", "home", 36},
    {"End", "end", 35},
    {"PageUp", "pgup", 33},
    {"PageDown", "pgdn", 34},
    {"ArrowLeft", "left", 37},
    {"ArrowUp", "up", 38},
    {"ArrowRight", "right", 39},
    {"ArrowDown", "down", 40},
    {"Alt", "option", 18, 1},
    {"Control", "ctrl", 17, 2},
    {"Meta", "cmd", 91, 4},
    {"Shift", "shift", 16, shift_bit},
});

std::size_t first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return size;
}

Key key_for_character(std::string_view character) {
  Key key{.name = std::string(character), .text = std::string(character)};
  const int upper = std::toupper(static_cast<unsigned char>(character[0]));
  if (upper == ' ' || std::isalnum(upper) != 0) {
    key.number = upper;
    key.code = upper == ' ' ? "Space" : fmt::format("{}{:c}", std::isdigit(upper) != 0 ? "Digit" : "Key", upper);
  }
  return key;
}

Key key_named(std::string_view name) {
  if (first_character(name) == name.size()) return key_for_character(name);
  const std::string plain = lowercase(name);
  if (plain == "space") return key_for_character(" ");
  for (const NamedKey& each : named_keys) {
    if (plain != lowercase(each.name) && plain != each.alias) continue;
    const std::string proper(each.name);
    return {proper, proper + (each.modifier != 0 ? "Left" : ""), each.number, proper == "Enter" ? "\r" : "",
            each.modifier};
  }
  for (int n = 1; n <= 12; ++n) {
    if (const std::string proper = fmt::format("F{}", n); plain == lowercase(proper)) return {proper, proper, 111 + n};
  }
  throw BadInput(fmt::format("There is no key \"{}\". Name keys as in \"Control+a Backspace Enter\", or use type.",
                             summary(name, 40)));
}

// Holds the keys down in order, and lets go of them in reverse.
void add_chord(std::vector<Key> chord, std::vector<json::object>& events) {
  int held = 0;
  const auto event = [&](std::string_view type, const Key& key) -> json::object& {
    if (events.size() >= most_key_events) throw BadInput("That is too many keys: one call presses at most 500.");
    return events.emplace_back(json::object{{"type", type},
                                            {"key", key.name},
                                            {"code", key.code},
                                            {"windowsVirtualKeyCode", key.number},
                                            {"modifiers", held}});
  };
  for (Key& key : chord) {
    held |= key.modifier;
    if ((held & shift_bit) != 0 && key.code.starts_with("Key")) key.name = key.text = key.code.substr(3);
    const bool writes = !key.text.empty() && (held & ~shift_bit) == 0;
    json::object& down = event(writes ? "keyDown" : "rawKeyDown", key);
    if (writes) down["text"] = key.text;
  }
  for (; !chord.empty(); chord.pop_back()) {
    held &= ~chord.back().modifier;
    event("keyUp", chord.back());
  }
}

}  // namespace

std::vector<json::object> key_events(std::string_view keys) {
  std::vector<json::object> events;
  if (keys == " ") keys = "Space";
  while (!(keys = trim(keys)).empty()) {
    std::string_view word = keys.substr(0, keys.find(' '));
    keys.remove_prefix(word.size());
    std::vector<Key> chord;
    while (!word.empty()) {
      const std::string_view name = word.substr(0, word.find('+', 1));  // "Control++" ends in the key "+".
      chord.push_back(key_named(name));
      word.remove_prefix(std::min(name.size() + 1, word.size()));
    }
    add_chord(std::move(chord), events);
  }
  if (events.empty()) throw BadInput("Give the keys as text, as in \"Enter\" or \"Control+a Backspace\".");
  return events;
}

}  // namespace tenon::browser
