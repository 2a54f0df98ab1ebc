#include "protocol/types/shortening.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t longest_key = 256;

bool splits_word(std::string_view text, std::size_t at) {
  const auto is_in_word = [](char c) {
    return c > ' ' && c <= '~' && std::string_view("\"'`()[]{}<>,;&|").find(c) == npos;
  };
  return at > 0 && at < text.size() && is_in_word(text[at]) && is_in_word(text[at - 1]);
}

}  // namespace

std::string squeezed(std::string_view text) {
  std::string out;
  for (const char c : trim(text)) {
    const bool is_space = c == ' ' || c == '\t' || c == '\n' || c == '\r';
    if (c == ')' && out.ends_with(' ')) out.resize(out.size() - (out.ends_with(", ") ? 2 : 1));
    if (!is_space || !(out.ends_with(' ') || out.ends_with('('))) out += is_space ? ' ' : c;
  }
  return out;
}

std::size_t between_words(std::string_view text, std::size_t cut, std::ptrdiff_t step) {
  for (std::size_t at = cut, n = 0; n <= longest_key; at += step, ++n) {
    if (!splits_word(text, at)) return at;
  }
  return cut;
}

std::string_view first_words(std::string_view text, std::size_t bytes) {
  return text.substr(0, between_words(text, head(text, bytes).size(), -1));
}

std::string_view final_words(std::string_view text, std::size_t bytes) {
  return text.substr(between_words(text, text.size() - tail(text, bytes).size(), 1));
}

std::string abridged(std::string_view text, std::size_t bytes) {
  return summary(text, first_words(trim(text), bytes).size());
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const std::string_view start = first_words(text, limit / 2), end = final_words(text, limit / 2);
  return fmt::format("{}\n[{} bytes are left out here.]\n{}", start, text.size() - start.size() - end.size(), end);
}

}  // namespace tenon
