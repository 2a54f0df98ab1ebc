#include "protocol/rpc/acp.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/rpc/message.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::acp {

Dialect negotiate(const method::Initialize& request) {
  if (!request.protocolVersion) throw BadInput("protocolVersion is missing");
  if (*request.protocolVersion < 1) {
    throw rpc::RpcError(rpc::Code::unsupported_version, "tenon speaks ACP versions 1 and 2",
                        {{"requested", *request.protocolVersion}, {"supported", {1, 2}}});
  }
  const int version = std::min(*request.protocolVersion, 2);
  const Peek capabilities(version == 1 ? request.clientCapabilities : request.capabilities);
  return {.version = version,
          .notices = version == 2 || capabilities["session"]["notices"],
          .forms = static_cast<bool>(capabilities["elicitation"]["form"]),
          .compaction = version == 2 || capabilities["session"]["compaction"]};
}

json::object initialize_result(const Dialect& dialect) {
  const json::object info{{"name", "tenon"}, {"version", version()}};
  const json::object yes;
  if (dialect.version == 1) {
    const json::object capabilities{
        {"loadSession", true},
        {"promptCapabilities", {{"image", true}, {"embeddedContext", true}}},
        {"mcpCapabilities", {{"http", true}, {"sse", true}}},
        {"sessionCapabilities", {{"list", yes}, {"resume", yes}, {"close", yes}, {"delete", yes}}}};
    return {{"protocolVersion", 1},
            {"agentInfo", info},
            {"agentCapabilities", capabilities},
            {"authMethods", json::array()}};
  }
  const json::object session{{"prompt", {{"image", yes}, {"embeddedContext", yes}}},
                             {"mcp", {{"stdio", yes}, {"http", yes}}},
                             {"delete", yes}};
  return {{"protocolVersion", 2}, {"info", info}, {"capabilities", json::object{{"session", session}}}};
}

std::optional<event::Answer> answer(const json::value& result) {
  const Peek peek(result);
  if (peek["outcome"]["outcome"].text() == "selected") {
    return event::Answer{std::string(peek["outcome"]["optionId"].text()),
                         std::string(trim(peek["_meta"]["tenon"]["text"].text()))};
  }
  if (peek["action"].text() == "accept") return event::Answer{"", std::string(trim(peek["content"]["answer"].text()))};
  if (peek["action"].text() == "decline") return event::Answer{};
  return std::nullopt;
}

std::string_view stop_reason(Stop stop) {
  switch (stop) {
    case Stop::length: return "max_tokens";
    case Stop::limit: return "max_turn_requests";
    case Stop::end:
    case Stop::tool_calls: return "end_turn";
    default: return name_of(stop);
  }
}

std::vector<Content> prompt_content(const std::vector<json::value>& blocks) {
  std::vector<Content> content;
  for (const json::value& raw : blocks) {
    const Peek block(raw);
    const Peek resource = block["resource"];
    const std::string_view type = block["type"].text();
    if (type == "text") {
      content.emplace_back(from_json<Text>(raw));
    } else if (type == "resource_link") {
      content.emplace_back(Text{fmt::format("[{}]({})", block["name"].text(), block["uri"].text())});
    } else if (type == "resource" && !resource["blob"]) {
      content.emplace_back(
          Text{fmt::format("<attached uri=\"{}\">\n{}\n</attached>", resource["uri"].text(), resource["text"].text())});
    } else if (type == "resource") {
      content.emplace_back(Media{std::string(resource["mimeType"].text()), std::string(resource["blob"].text())});
    } else if (type == "image") {
      content.emplace_back(Media{std::string(block["mimeType"].text()), std::string(block["data"].text())});
    } else {
      throw BadInput(fmt::format("a prompt cannot hold content of type \"{}\"", type));
    }
  }
  constexpr std::ptrdiff_t max_attached = 100;  // Each is decoded, and no provider takes many more.
  if (std::ranges::count_if(content, [](const Content& part) { return std::holds_alternative<Media>(part); }) >
      max_attached) {
    throw BadInput(fmt::format("a prompt may hold at most {} images or PDFs", max_attached));
  }
  return content;
}

}  // namespace tenon::acp
