#include "tools/map/shortening.hpp"

#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

bool splits_word(std::string_view text, std::size_t at) {
  const auto is_in_word = [](char c) { return c > ' ' && c <= '~' && std::string_view("\"'`(),").find(c) == npos; };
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

std::string_view first_words(std::string_view text, std::size_t bytes) {
  std::size_t end = head(text, bytes).size();
  while (splits_word(text, end)) --end;
  return text.substr(0, end);
}

std::string_view final_words(std::string_view text, std::size_t bytes) {
  std::size_t start = text.size() - tail(text, bytes).size();
  while (splits_word(text, start)) ++start;
  return text.substr(start);
}

std::string abridged(std::string_view text, std::size_t bytes) {
  return summary(text, first_words(trim(text), bytes).size());
}

}  // namespace tenon::tools
