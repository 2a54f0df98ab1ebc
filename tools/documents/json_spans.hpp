// The pieces of a JSON text as views of it, so that one can be replaced and the rest keep its bytes. Numbers are not
// looked into, as Python writes NaN. All here throws BadInput.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

struct JsonSpan {
  std::string key;  // Empty in a list.
  std::string_view value;
};

// What an object or a list holds. Nothing for any other value.
std::vector<JsonSpan> spans_in(std::string_view value);

// Empty if there is none.
std::string_view span_named(const std::vector<JsonSpan>& spans, std::string_view key);

// Of a string, or of a list of strings, joined.
std::string span_text(std::string_view value);

}  // namespace tenon::tools
