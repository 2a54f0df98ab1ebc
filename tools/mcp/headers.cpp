#include "tools/mcp/headers.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools::mcp {
namespace {

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("!#$%&'*+-.^_`|~").find(static_cast<char>(c)) != npos;
  });
}

void mirror(Peek schema, Peek value, std::set<std::string>& taken, Headers& headers) {
  for (const auto& property : schema["properties"].members())
    mirror(Peek(property.value()), value[property.key()], taken, headers);
  if (!schema["x-mcp-header"]) return;

  const std::string_view name = schema["x-mcp-header"].text();
  const std::string_view type = schema["type"].text();
  if (!is_token(name) || !taken.insert(lowercase(name)).second ||
      (type != "string" && type != "integer" && type != "boolean")) {
    throw BadInput(fmt::format("its x-mcp-header \"{}\" is invalid", summary(name, 40)));
  }
  if (!value) return;
  const json::value& given = value.value();
  headers.emplace_back(fmt::format("Mcp-Param-{}", name), given.is_double()   ? fmt::to_string(given.get_double())
                                                          : given.is_string() ? header_value(value.text())
                                                                              : header_value(serialize(given)));
}

}  // namespace

std::string header_value(std::string_view text) {
  const bool is_plain = trim(text) == text && !(text.starts_with("=?base64?") && text.ends_with("?=")) &&
                        std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c <= '~'; });
  return is_plain ? std::string(text) : fmt::format("=?base64?{}?=", to_base64(text));
}

Headers mirrored_arguments(const json::value& schema, const json::value& arguments) {
  std::set<std::string> taken;
  Headers headers;
  mirror(Peek(schema), Peek(arguments), taken, headers);
  return headers;
}

std::string challenge_part(std::string_view challenge, std::string_view name) {
  for (std::size_t equals = 0; (equals = challenge.find('=')) != npos;) {
    const std::string_view before = trim(challenge.substr(0, equals));
    const std::string key = lowercase(before.substr(before.find_last_of(" ,") + 1));
    challenge = trim(challenge.substr(equals + 1));
    const bool quoted = challenge.starts_with('"');
    std::string value;
    std::size_t at = quoted ? 1 : 0;
    for (; at < challenge.size() && (quoted ? challenge[at] != '"' : challenge[at] != ',' && challenge[at] != ' ');
         ++at) {
      if (quoted && challenge[at] == '\\' && at + 1 < challenge.size()) ++at;
      value += challenge[at];
    }
    if (key == name) return value;
    challenge.remove_prefix(std::min(at + 1, challenge.size()));
  }
  return "";
}

}  // namespace tenon::tools::mcp
