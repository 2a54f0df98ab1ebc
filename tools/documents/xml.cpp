#include "tools/documents/xml.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include <expat.h>
#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_xml_depth = 200;
constexpr std::size_t max_xml_nodes = 3'000'000;
// A style is looked into for each paragraph that has it, so that must take a bounded time.
constexpr std::size_t max_attributes = 100, max_attribute_size = 4096, max_children_searched = 100;

std::string local_name(std::string_view name) { return std::string(name.substr(name.find(':') + 1)); }

struct XmlBuilder {
  static XmlBuilder& of(void* builder) { return *static_cast<XmlBuilder*>(builder); }

  void refuse(const char* why) {
    refusal = why;
    XML_StopParser(parser, XML_FALSE);
  }

  void open(const char* name, const char** attributes) {
    XmlElement& element = path.emplace_back(XmlElement{local_name(name)});
    for (; *attributes != nullptr; attributes += 2) {
      if (!std::string_view(*attributes).starts_with("xmlns"))
        element.attributes.emplace_back(local_name(attributes[0]), head(attributes[1], max_attribute_size));
    }
    nodes += 1 + element.attributes.size();
    if (element.attributes.size() > max_attributes) refuse("an element of its XML is over the limit of 100 attributes");
    if (path.size() > max_xml_depth) refuse("its XML is nested over the limit of 200 levels");
    if (nodes > max_xml_nodes) refuse("its XML is over the limit of 3 million elements and attributes");
  }

  void close() {
    XmlElement element = std::move(path.back());
    path.pop_back();
    path.back().children.push_back(std::move(element));
  }

  XML_Parser parser;
  std::vector<XmlElement> path = std::vector<XmlElement>(1);
  std::size_t nodes = 0;
  const char* refusal = nullptr;
};

}  // namespace

const XmlElement& XmlElement::operator[](std::string_view child) const {
  static const XmlElement absent;
  const auto first = std::span(children).first(std::min(children.size(), max_children_searched));
  const auto found = std::ranges::find(first, child, &XmlElement::name);
  return found == first.end() ? absent : *found;
}

std::string_view XmlElement::attribute(std::string_view key) const {
  for (const auto& each : attributes) {
    if (each.first == key) return each.second;
  }
  return "";
}

XmlElement parse_xml(std::string_view bytes) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  XmlBuilder builder{parser.get()};
  XML_SetUserData(parser.get(), &builder);
  XML_SetElementHandler(
      parser.get(), [](void* to, const char* name, const char** keys) { XmlBuilder::of(to).open(name, keys); },
      [](void* to, const char*) { XmlBuilder::of(to).close(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* to, const char* text, int size) {
    XmlBuilder::of(to).path.back().text.append(text, size);
  });
  XML_SetStartDoctypeDeclHandler(parser.get(), [](void* to, const char*, const char*, const char*, int) {
    XmlBuilder::of(to).refuse("its XML has a DOCTYPE, which no such document may have");
  });
  if (XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), XML_TRUE) == XML_STATUS_OK)
    return std::move(builder.path.front().children.front());
  if (builder.refusal != nullptr) throw BadInput(builder.refusal);
  throw BadInput(fmt::format("its XML is damaged ({})", XML_ErrorString(XML_GetErrorCode(parser.get()))));
}

}  // namespace tenon::tools
