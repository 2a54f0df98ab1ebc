// A Markdown file that may start with YAML between two lines of "---". No I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::extensions {

// Each key's value is parsed when it is asked for, so that what tenon does not use cannot make a file unusable.
// Keys are asked for by their plain names: "allowedtools" finds allowed-tools, allowed_tools and AllowedTools.
// All throw BadInput, starting with "on line N".
class Document {
 public:
  explicit Document(std::string_view text);  // With LF for line endings.

  bool has(std::string_view key) const { return find(key) != nullptr; }

  // On one line. Unless it is quoted, it is taken as it stands, with any colon, bracket or #.
  std::string prose(std::string_view key) const;
  std::string word(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  // A YAML list, or words apart by commas, semicolons or spaces outside brackets. Absent if the key has no value.
  std::optional<std::vector<std::string>> list(std::string_view key) const;
  // Of a map of flags, as in {write: false}, the keys that are off. Absent if it is no map.
  std::optional<std::vector<std::string>> switched_off(std::string_view key) const;

  BadInput mistake(std::string_view key, std::string_view what) const;

  std::string body;

 private:
  struct Field {
    std::string key;
    std::string value;  // All after the colon, with the lines that continue it.
    int line = 0;
  };

  const Field* find(std::string_view key) const;
  auto parsed(std::string_view key) const;

  std::vector<Field> fields_;
};

// With single spaces for all white space, and printable.
std::string one_line(std::string_view text);

}  // namespace tenon::extensions
