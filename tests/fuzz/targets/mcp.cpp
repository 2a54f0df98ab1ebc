// What MCP servers say, and their settings.
#include <set>

#include <fmt/format.h>

#include "daemon/mcp/web.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tools/mcp/content.hpp"
#include "tools/mcp/form.hpp"
#include "tools/mcp/headers.hpp"
#include "tools/mcp/names.hpp"

namespace tenon::fuzz {
namespace {

void mcp_names(std::string_view input) {
  const auto [server, other, first, second] = fields<4>(input);
  const std::string prefix = tools::mcp::prefix_of(server), another = tools::mcp::prefix_of(other);
  require(prefix == another || !another.starts_with(prefix), "a rule for one server covers no other");
  tools::mcp::Namer namer(server);
  std::set<std::string> names;
  for (const std::string& own : {first, second, first + "_2", first, second, other}) {
    const std::string name = namer.name_for(own);
    require(name.starts_with(prefix) && name == tools::mcp::safe_name(name), "any provider takes the name");
    require(names.insert(lowercase(name)).second, "no two tools share one");
  }
}

void mcp_results(std::string_view input) {
  const auto result = unless_refused<BadInput>([&] { return parse_json(input); });
  if (!result) return;
  const auto hide = [](std::string text) {
    std::ranges::replace(text, '@', '*');
    return text;
  };
  const std::vector<Content> content = tools::mcp::content_of(*result, 1'000, hide);
  require(content.size() <= 9, "a result has few images");
  for (const Content& part : content) {
    const auto* text = std::get_if<Text>(&part);
    if (text == nullptr) continue;
    require(is_utf8(text->text) && text->text.size() < 1'300, "its text is bounded");
    require(text->text.find('@') == npos, "no text passes by the hiding of keys");
  }
}

void mcp_forms(std::string_view input) {
  const auto [text, typed] = fields<2>(input);
  const auto schema = unless_refused<BadInput>([&] { return parse_json(text); });
  const auto form = schema ? tools::mcp::fields_of(Peek(*schema)) : std::nullopt;
  if (!form) return;
  for (const tools::mcp::Field& field : *form) {
    require(is_inert(field.question()) && std::ranges::all_of(field.choices(), is_inert), "a question is inert");
    const auto value = unless_refused<BadInput>([&] { return field.value_of(as_text(typed)); });
    if (!value) continue;
    require(is_json(serialize(*value)), "an answer can be sent");
    const Peek wanted = Peek(*schema)["properties"][field.key];
    if (typed.empty() || !field.choices().empty() || wanted["type"].text() != "integer") continue;
    require(value->is_int64() && (!wanted["minimum"] || Peek(*value).number() >= wanted["minimum"].number()),
            "a number is as it was asked for");
  }
}

void mcp_headers(std::string_view input) {
  const auto [text, word] = fields<2>(input);
  const auto is_visible = [](unsigned char c) { return c >= ' ' && c <= '~'; };
  const std::string value = tools::mcp::header_value(word);
  require(std::ranges::all_of(value, is_visible), "a header is one line of ASCII");
  require(value == word || from_base64(value.substr(9, value.size() - 11)) == word, "it carries the value");

  std::string quoted;
  for (const char c : word) quoted.append(c == '"' || c == '\\' ? "\\" : "") += c;
  const std::string challenge = fmt::format(R"(Bearer realm="{0}", Scope="{0}", {1})", quoted, text);
  require(tools::mcp::challenge_part(challenge, "scope") == word, "a challenge's parameter is read as it was quoted");
  require(tools::mcp::challenge_part(text, "error").size() <= text.size(), "it is a part of the challenge");

  const auto headers = unless_refused<BadInput>(
      [&] { return tools::mcp::mirrored_arguments(parse_json(text), json::object{{"a", as_text(word)}}); });
  for (const auto& [name, mirrored] : headers.value_or(tools::mcp::Headers()))
    require(name.find_first_of(": ") == npos && std::ranges::all_of(name + mirrored, is_visible),
            "so is a mirrored one");
}

void mcp_addresses(std::string_view input) {
  const auto whole = unless_refused<Error>([&] { return mcp::resolved_within("https://a.test/mcp?b", input); });
  if (whole) {
    const net::Address server = net::destination_of(*whole, {}).route.server;
    require(server.tls && lowercase(server.host) == "a.test" && server.port == "443", "credentials stay at the origin");
  }
  const mcp::Form form{{"code", std::string(input)}, {"state", "s"}};
  auto query = mcp::query_of("/callback?" + mcp::encoded(form));
  require(query["code"] == input && query["state"] == "s", "a query reads back as it was written");
  require(mcp::query_of(input).size() <= input.size(), "a visit has no more parameters than it was sent");
}

void mcp_settings(std::string_view input) {
  const auto list = unless_refused<BadInput>([&] { return parse_json(input); });
  if (!list) return;
  session::Origin origin;
  origin.environment = {{"ANTHROPIC_API_KEY", "\1key"}, {"TOKEN", "\1token"}, {"OTHER", "\1other"}};
  for (auto& [name, server] : mcp::declared_by_client(*list)) {
    server.file = "/project/.mcp.json";
    const auto launch = unless_refused<BadInput>([&] { return mcp::launch_of(name, server, "/project", origin, {}); });
    if (!launch) continue;
    const std::string given = serialize(to_json(*launch));
    require(given.find("\\u0001key") == npos, "no server gets a provider's key");
    require(given.find("\\u0001other") == npos || input.find("OTHER") != npos, "nor a variable that it does not name");
    require(given.find("\\u0001token") == npos || std::ranges::count(launch->secrets, "\1token") > 0,
            "its own key is hidden");
  }
}

}  // namespace

Targets mcp_targets() {
  return {
      {"mcp_name", mcp_names, {"a¦a__b¦get.it¦Get_it", "_¦a_¦查找¦删除"}},
      {"mcp_result",
       mcp_results,
       {R"({"content": [{"type": "text", "text": "a@é"}, {"type": "image",)"
        R"( "mimeType": "@", "data": "R0lGODlhAQABAAAAACw="},)"
        R"( {"type": "resource", "resource": {"uri": "@", "blob": "JVBERi0="}}, {"type": "resource_link", "name": "@"}]})",
        R"({"messages": [{"role": "assistant", "content": {"type": "@"}}], "structuredContent": {"@": [1.5]}})"}},
      {"mcp_form",
       mcp_forms,
       {R"({"required": ["a"], "properties": {"a": {"type": "integer", "minimum": 2, "title": "\u001b[2J"},)"
        R"( "b": {"type": "array", "maxItems": 1, "items": {"anyOf": [{"const": 3, "title": "c"}]}},)"
        R"( "d": {"enum": ["e", 3.5], "enumNames": ["f"], "default": "e"}, "g": {"type": "boolean"}}}¦3)"}},
      {"mcp_header",
       mcp_headers,
       {R"({"properties": {"a": {"type": "string", "x-mcp-header": "Region"}}}¦ west é)",
        R"(Bearer error=insufficient_scope, resource_metadata="a\"b"¦scope="x\", =?base64?a?=)"}},
      {"mcp_address",
       mcp_addresses,
       {"/messages?id=a+b%20&c#d", "https://A.test:443/../x", "//a.test@b.test:444/", "/a?#b"}},
      {"mcp_settings",
       mcp_settings,
       {R"([{"name": "a", "command": "${TOKEN}", "args": ["${ANTHROPIC_API_KEY:-b}", "${UNSET:-${TOKEN}}"],)"
        R"( "env": [{"name": "C", "value": "${CLAUDE_PROJECT_DIR}"}]}, {"name": "d", "type": "sse",)"
        R"( "url": "https://e.test/${UNSET:-f}", "headers": [{"name": "G", "value": "Bearer ${TOKEN}"}]}])"}},
  };
}

}  // namespace tenon::fuzz
