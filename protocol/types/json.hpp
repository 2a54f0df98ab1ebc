// Parsing JSON, and reading values whose shape is not under our control.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace tenon {

namespace json = boost::json;

inline constexpr std::size_t max_json_depth = 128;

// Throws BadInput, naming the line. Invalid UTF-8 and lone surrogates become U+FFFD.
json::value parse_json(std::string_view text, json::storage_ptr storage = {});

// For files that people write: also takes comments, trailing commas and a byte-order mark.
json::value parse_jsonc(std::string_view text);

using json::serialize;

// Appends `text` as a JSON string, quotes included.
void append_quoted(std::string& out, std::string_view text);

// Looks into a value without ever failing: what is absent or of another type reads as null, empty or zero.
// It is a view, so the value must outlive it.
class Peek {
 public:
  Peek() = default;
  explicit Peek(const json::value& value) : value_(&value) {}

  Peek operator[](std::string_view key) const;
  Peek operator[](std::size_t index) const;

  explicit operator bool() const { return !value().is_null(); }
  const json::value& value() const;
  std::string_view text() const;
  std::int64_t integer() const;
  double number() const;
  bool is_true() const;
  const json::array& items() const;
  const json::object& members() const;

 private:
  const json::value* value_ = nullptr;
};

}  // namespace tenon
