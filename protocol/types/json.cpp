#include "protocol/types/json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <boost/json/parser.hpp>
#include <boost/json/serializer.hpp>
#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon {
namespace {

// The code unit of the \uXXXX escape at `at`, or 0.
unsigned escaped_unit(std::string_view text, std::size_t at) {
  unsigned unit = 0;
  if (at + 6 <= text.size() && text.substr(at, 2) == "\\u") std::from_chars(&text[at + 2], &text[at + 5] + 1, unit, 16);
  return unit;
}

// JavaScript and Python write half of a surrogate pair when they cut a string, which Boost.JSON rejects.
std::string without_lone_surrogates(std::string text) {
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const unsigned unit = escaped_unit(text, at);
    if ((unit & 0xFC00) == 0xD800 && (escaped_unit(text, at + 6) & 0xFC00) == 0xDC00) {
      at += 6;
    } else if ((unit & 0xF800) == 0xD800) {
      text.replace(at + 2, 4, "fffd");
    }
  }
  return text;
}

// A value takes dozens of bytes in memory, however few it has in the text.
void refuse_crowded(std::string_view text) {
  const std::size_t most = std::max<std::size_t>(1'000'000, text.size() / 8);
  if (text.size() <= most) return;
  std::size_t values = 0;
  bool quoted = false;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    if (*at == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (*at == '\\' && at + 1 < end) ++at;
    } else if ((*at == ',' || *at == '[' || *at == '{') && ++values > most) {
      throw BadInput(fmt::format("the JSON has more than {} values", most));
    }
  }
}

// Boost.JSON reads 1e999 as infinity and 0e999 as no number, and would write neither back as JSON.
void make_finite(json::value& value) {
  if (double* number = value.if_double()) {
    if (!std::isfinite(*number)) *number = std::isnan(*number) ? 0 : std::copysign(1e308, *number);
  } else if (json::array* items = value.if_array()) {
    for (json::value& item : *items) make_finite(item);
  } else if (json::object* members = value.if_object()) {
    for (auto& member : *members) make_finite(member.value());
  }
}

// Boost.JSON misses the end of a comment such as /** a **/, and passes over all up to the end of the next.
std::string with_comments_blanked(std::string_view source) {
  std::string text(source);
  for (std::size_t at = 0; (at = text.find_first_of("\"/", at)) != npos; ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      continue;
    }
    std::size_t end = 0;
    if (text.compare(at, 2, "//") == 0) end = std::min(text.find_first_of("\r\n", at), text.size());
    if (text.compare(at, 2, "/*") == 0) end = text.find("*/", at + 2) + 2;
    if (end < at + 2) break;  // No comment, or one without an end: the parser names its line.
    std::replace_if(&text[at], &text[end], [](char c) { return c != '\n'; }, ' ');
    at = end - 1;
  }
  return text;
}

json::value parse(std::string_view text, json::parse_options options, json::storage_ptr storage) {
  refuse_crowded(text);
  options.max_depth = max_json_depth;
  std::array<unsigned char, 2048> scratch;
  json::parser parser({}, options, scratch.data(), scratch.size());
  parser.reset(storage);
  boost::system::error_code error;
  const std::size_t stopped = parser.write(text, error);
  if (error == json::error::too_deep) throw BadInput(fmt::format("the JSON is nested over {} deep", max_json_depth));
  if (!error) {
    json::value value = parser.release();
    make_finite(value);
    return value;
  }

  if (const std::string mended = without_lone_surrogates(to_utf8(std::string(text))); mended != text) {
    return parse(mended, options, std::move(storage));
  }
  const auto line = 1 + std::ranges::count(trim(text).empty() ? "" : text.substr(0, stopped), '\n');
  throw BadInput(fmt::format("invalid JSON on line {}: {}", line, error.message()));
}

}  // namespace

json::value parse_json(std::string_view text, json::storage_ptr storage) { return parse(text, {}, std::move(storage)); }

json::value parse_jsonc(std::string_view text) {
  require_utf8(text);  // With a letter replaced, a rule or a path would quietly mean another.
  json::parse_options options;
  options.allow_trailing_commas = true;
  return parse(with_comments_blanked(without_bom(text)), options, {});
}

void append_quoted(std::string& out, std::string_view text) {
  json::serializer serializer;
  serializer.reset(json::string_view(text));
  std::array<char, 4096> buffer;
  while (!serializer.done()) out += std::string_view(serializer.read(buffer.data(), buffer.size()));
}

Peek Peek::operator[](std::string_view key) const {
  const json::value* member = members().if_contains(key);
  return member != nullptr ? Peek(*member) : Peek();
}

Peek Peek::operator[](std::size_t index) const { return index < items().size() ? Peek(items()[index]) : Peek(); }

const json::value& Peek::value() const {
  static const json::value null;
  return value_ != nullptr ? *value_ : null;
}

std::string_view Peek::text() const { return value().is_string() ? std::string_view(value().get_string()) : ""; }

std::int64_t Peek::integer() const {
  if (value().is_int64()) return value().get_int64();
  return std::llround(std::clamp(number(), -1e18, 1e18));
}

double Peek::number() const { return value().is_number() ? value().to_number<double>() : 0; }

bool Peek::is_true() const { return value().is_bool() && value().get_bool(); }

const json::array& Peek::items() const {
  static const json::array none;
  return value().is_array() ? value().get_array() : none;
}

const json::object& Peek::members() const {
  static const json::object none;
  return value().is_object() ? value().get_object() : none;
}

}  // namespace tenon
