#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

// Names come without their prefix. What is absent reads as empty.
struct XmlElement {
  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string text;
  std::vector<XmlElement> children;

  const XmlElement& operator[](std::string_view child) const;  // By name, among the first hundred.
  std::string_view attribute(std::string_view key) const;
  explicit operator bool() const { return !name.empty(); }
};

// Throws BadInput for what is malformed, too deep or too large, and for a DOCTYPE, whose entities could be a bomb.
XmlElement parse_xml(std::string_view bytes);

}  // namespace tenon::tools
