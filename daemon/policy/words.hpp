// Lists of words, written as text with a space between them.
#pragma once

#include <string_view>

#include "protocol/types/one_of.hpp"

namespace tenon::policy {

template <class Test>
bool any_word(std::string_view words, Test test) {
  for (std::size_t at = 0; at < words.size();) {
    const std::string_view word = words.substr(at, words.find(' ', at) - at);
    if (test(word)) return true;
    at += word.size() + 1;
  }
  return false;
}

using tenon::is_one_of;

inline bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool holds_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

inline bool holds_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

inline constexpr std::string_view digits = "0123456789";
inline constexpr std::string_view small_letters = "abcdefghijklmnopqrstuvwxyz";
inline constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

}  // namespace tenon::policy
