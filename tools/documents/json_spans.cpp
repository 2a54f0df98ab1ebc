#include "tools/documents/json_spans.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

[[noreturn]] void throw_bad_json(std::string_view rest) {
  throw BadInput(rest.empty() ? "its JSON is cut short" : fmt::format("its JSON breaks at `{}`", abridged(rest, 40)));
}

std::size_t string_end(std::string_view text, std::size_t start) {
  for (std::size_t at = start + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') return at + 1;
  }
  throw_bad_json("");
}

// Takes the first value off `text`, with the space after it.
std::string_view take_value(std::string_view& text) {
  std::size_t end = 0;
  int depth = 0;
  do {
    if (end == text.size()) throw_bad_json("");
    const char c = text[end];
    depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    end = c == '"' ? string_end(text, end) : end + 1;
  } while (depth > 0);
  if (end == 1) end = std::min(text.find_first_not_of("+-.0123456789EINaefilnrstuy"), text.size());
  if (end == 0) throw_bad_json(text);
  const std::string_view value = text.substr(0, end);
  text = trim(text.substr(end));
  return value;
}

void take_sign(std::string_view& text, char sign) {
  if (!text.starts_with(sign)) throw_bad_json(text);
  text = trim(text.substr(1));
}

}  // namespace

std::vector<JsonSpan> spans_in(std::string_view value) {
  std::string_view rest = trim(value);
  const bool is_object = rest.starts_with('{');
  if (!is_object && !rest.starts_with('[')) return {};
  std::vector<JsonSpan> spans;
  for (rest = trim(rest.substr(1)); rest != (is_object ? "}" : "]");) {
    if (!spans.empty()) take_sign(rest, ',');
    if (spans.size() == 1'000'000) throw BadInput("a list in it is over the limit of a million items");
    JsonSpan& span = spans.emplace_back();
    if (is_object) {
      span.key = span_text(take_value(rest));
      take_sign(rest, ':');
    }
    span.value = take_value(rest);
  }
  return spans;
}

std::string_view span_named(const std::vector<JsonSpan>& spans, std::string_view key) {
  const auto found = std::ranges::find(spans, key, &JsonSpan::key);
  return found == spans.end() ? "" : found->value;
}

std::string span_text(std::string_view value) {
  if (value.starts_with('"')) return std::string(Peek(parse_json(value)).text());
  std::string text;
  for (const JsonSpan& line : spans_in(value)) text += line.value.starts_with('"') ? span_text(line.value) : "";
  return text;
}

}  // namespace tenon::tools
