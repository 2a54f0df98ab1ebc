#include "clients/tui/input/keys.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "clients/tui/layout/text.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

using Keys = std::vector<Key>;
constexpr unsigned shift = 1, alt = 2, control = 4;
constexpr std::size_t longest_sequence = 256;

void add_named(Keys& keys, std::string_view name, unsigned held) {
  if (name.empty()) return;
  keys.push_back(
      {Key::Kind::named, fmt::format("{}{}{}{}", (held & control) != 0 ? "ctrl+" : "", (held & alt) != 0 ? "alt+" : "",
                                     (held & shift) != 0 ? "shift+" : "", name)});
}

void add_code(Keys& keys, unsigned code, unsigned held) {
  constexpr unsigned keypad_enter = 57'414;
  switch (code) {
    case '\r':
    case keypad_enter: return add_named(keys, "enter", held);
    case '\t': return add_named(keys, "tab", held);
    case 0x1b: return add_named(keys, "escape", held);
    case '\b':
    case 0x7f: return add_named(keys, "backspace", held);
    case 0x1f: return add_named(keys, "_", held | control);
    default: break;
  }
  if (code < ' ') return add_named(keys, encoded(code + 0x60), held | control);
  if (code >= 0xE000 && code <= 0xF8FF) return;  // kitty's keys that have no character.
  if ((held & (alt | control)) != 0) return add_named(keys, encoded(code), held);
  if (std::string text = encoded(code); !text.empty()) keys.push_back({Key::Kind::text, std::move(text)});
}

std::string_view name_by_letter(char letter) {
  constexpr std::array<std::string_view, 8> names{"up", "down", "right", "left", "", "end", "", "home"};
  return letter >= 'A' && letter <= 'H' ? names[letter - 'A'] : "";
}

void add_sequence(Keys& keys, std::string_view parameters, char last) {
  if (parameters.starts_with('?')) return last == 'c' ? keys.push_back({Key::Kind::report, "attributes"}) : void();
  std::array<unsigned, 3> numbers{};
  for (unsigned& number : numbers) {
    std::from_chars(parameters.begin(), parameters.end(), number);
    const std::size_t end = parameters.find(';');
    if (end == std::string_view::npos) break;
    parameters.remove_prefix(end + 1);
  }
  const unsigned held = std::max(numbers[1], 1U) - 1;
  constexpr std::array<std::string_view, 9> numbered{"",       "home",     "",     "delete", "end",
                                                     "pageup", "pagedown", "home", "end"};
  switch (last) {
    case 'I':
    case 'O': return keys.push_back({Key::Kind::report, last == 'I' ? "focus" : "blur"});
    case 'Z': return add_named(keys, "tab", shift);
    case 'u': return add_code(keys, numbers[0], held);
    case '~':
      if (numbers[0] == 27) return add_code(keys, numbers[2], held);
      return add_named(keys, numbers[0] < numbered.size() ? numbered[numbers[0]] : "", held);
    default: return add_named(keys, name_by_letter(last), held);
  }
}

// These return how many bytes they took, which is 0 if more must come.
std::size_t take_character(std::string_view bytes, unsigned held, Keys& keys) {
  const auto first = static_cast<unsigned char>(bytes[0]);
  if (first < 0x80) {
    add_code(keys, first, held);
    return 1;
  }
  const std::size_t length = first >= 0xF0 ? 4 : (first >= 0xE0 ? 3 : 2);
  for (std::size_t n = 1; n < length; ++n) {
    if (n == bytes.size()) return 0;
    if (first < 0xC0 || (bytes[n] & 0xC0) != 0x80) return n;
  }
  if (is_utf8(bytes.substr(0, length))) keys.push_back({Key::Kind::text, std::string(bytes.substr(0, length))});
  return length;
}

std::size_t take_answer(std::string_view bytes, Keys& keys) {
  const std::size_t end = bytes.substr(0, longest_sequence).find_first_of("\a\x1b", 2);
  if (end == std::string_view::npos) return bytes.size() < longest_sequence ? 0 : longest_sequence;
  if (bytes[end] != '\a' && end + 1 == bytes.size()) return 0;
  if (bytes.starts_with("\x1b]11;")) keys.push_back({Key::Kind::background, std::string(bytes.substr(5, end - 5))});
  return end + (bytes[end] == '\a' ? 1 : (bytes[end + 1] == '\\' ? 2 : 0));
}

}  // namespace

std::size_t KeyDecoder::take_paste(std::string_view bytes, Keys& keys) {
  constexpr std::string_view end_mark = "\x1b[201~";
  const std::size_t end = bytes.find(end_mark);
  const std::size_t sure = end != std::string_view::npos ? end : bytes.size() - std::min(bytes.size(), end_mark.size());
  paste_ += bytes.substr(0, sure);
  if (end == std::string_view::npos) return sure;
  std::string text;
  for (std::size_t n = 0; n < paste_.size(); ++n) {
    if (paste_.compare(n, 2, "\r\n") != 0) text += paste_[n] == '\r' ? '\n' : paste_[n];
  }
  keys.push_back({Key::Kind::paste, to_utf8(std::move(text))});
  paste_ = std::string();
  pasting_ = false;
  return end + end_mark.size();
}

std::size_t KeyDecoder::take(std::string_view bytes, Keys& keys) {
  if (pasting_) return take_paste(bytes, keys);
  if (bytes[0] != '\x1b') return take_character(bytes, 0, keys);
  if (bytes.size() == 1) return 0;
  if (bytes[1] == ']') return take_answer(bytes, keys);
  if (bytes[1] == '\x1b' || static_cast<unsigned char>(bytes[1]) >= 0x80) return take_character(bytes, 0, keys);
  if (bytes[1] != '[' && bytes[1] != 'O') return 1 + take_character(bytes.substr(1), alt, keys);
  for (std::size_t n = 2; n < bytes.size(); ++n) {
    if (bytes[n] < ' ' || bytes[n] > '~' || n == longest_sequence) return n;
    if (bytes[n] < '@') continue;
    pasting_ = bytes.starts_with("\x1b[200~");
    add_sequence(keys, bytes.substr(2, n - 2), bytes[n]);
    return n + 1;
  }
  return 0;
}

Keys KeyDecoder::feed(std::string_view bytes) {
  pending_ += bytes;
  Keys keys;
  std::string_view rest = pending_;
  for (std::size_t taken = 1; taken > 0 && !rest.empty(); rest.remove_prefix(taken)) taken = take(rest, keys);
  pending_ = std::string(rest);
  return keys;
}

Keys KeyDecoder::flush() {
  Keys keys;
  if (!is_unsure()) return keys;
  take_character(std::string_view(pending_).substr(pending_.size() - 1), pending_.size() == 2 ? alt : 0, keys);
  pending_.clear();
  return keys;
}

}  // namespace tenon::tui
