#include "protocol/types/conversation.hpp"

#include "protocol/types/text.hpp"

namespace tenon {
namespace {

ToolResult result(ToolStatus status, std::string text) {
  ToolResult made{.status = status};
  made.content.emplace_back(Text{to_utf8(std::move(text))});
  return made;
}

}  // namespace

std::string text_of(const std::vector<Content>& content) {
  std::string joined;
  for (const Content& part : content) {
    if (const auto* text = std::get_if<Text>(&part)) joined.append(joined.empty() ? "" : "\n").append(text->text);
  }
  return joined;
}

Usage& Usage::operator+=(const Usage& other) {
  input += other.input;
  cached += other.cached;
  cache_write += other.cache_write;
  output += other.output;
  cost += other.cost;
  unpriced += other.unpriced;
  return *this;
}

ToolResult ToolResult::ok(std::string text) { return result(ToolStatus::completed, std::move(text)); }
ToolResult ToolResult::failure(std::string text) { return result(ToolStatus::failed, std::move(text)); }
ToolResult ToolResult::interrupted(std::string text) { return result(ToolStatus::cancelled, std::move(text)); }

}  // namespace tenon
