#include "tests/support/model/dialect.hpp"

#include <cctype>
#include <sstream>

#include <boost/json/parse.hpp>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"

namespace tenon::test {

std::string Request::user_text() const { return fmt::to_string(fmt::join(user_texts, "\n")); }

void Speaker::send(const json::value& event, std::string_view newline) {
  const std::string_view type = Peek(event)["type"].text();
  const std::string name = type.empty() ? "" : fmt::format("event: {}{}", type, newline);
  connection_.write_chunk(fmt::format("{0}data: {1}{2}{2}", name, serialize(event), newline));
}

json::value openai_error(int status, std::string_view message) {
  const char* type = status >= 500 ? "server_error" : status == 429 ? "rate_limit_error" : "invalid_request_error";
  const json::value code = status == 401 ? json::value("invalid_api_key") : json::value();
  return {{"error", {{"message", message}, {"type", type}, {"param", nullptr}, {"code", code}}}};
}

void require(bool holds, std::string_view complaint) {
  if (!holds) throw BadInput(std::string(complaint));
}

bool is_name(std::string_view text, std::size_t longest) {
  return !text.empty() && text.size() <= longest &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

std::string header(const Request& request, const std::string& name) {
  const auto found = request.http.headers.find(name);
  return found == request.http.headers.end() ? "" : found->second;
}

std::string bearer_key(const Request& request) {
  const std::string value = header(request, "authorization");
  return value.starts_with("Bearer ") ? value.substr(7) : "";
}

void add_tool(Request& request, std::string_view name, Peek schema) {
  require(is_name(name), fmt::format("invalid tool name '{}'", name));
  require(std::ranges::count(request.tools, name) == 0, "tool names must be unique");
  require(schema["type"].text() == "object", "a tool's schema must have the type object");
  require(!schema["anyOf"] && !schema["oneOf"] && !schema["allOf"], "a tool's schema has a combinator at its root");
  request.tools.emplace_back(name);
}

void add_call(Request& request, std::string_view id, std::string_view name, Peek arguments) {
  require(is_name(name), fmt::format("invalid name '{}' in a call", name));
  require(arguments.value().is_object(), "a call's arguments must be an object");
  require(id.empty() || std::ranges::count(request.calls, id, &Request::Call::id) == 0,
          fmt::format("call ids must be unique: {}", id));
  request.calls.push_back({std::string(id), std::string(name), arguments.value()});
}

void add_image(Request& request, std::string_view mime, std::string_view base64) {
  static const std::map<std::string_view, std::string_view> starts{{"image/png", "\x89PNG"},
                                                                   {"image/jpeg", "\xFF\xD8"},
                                                                   {"image/gif", "GIF8"},
                                                                   {"image/webp", "RIFF"},
                                                                   {"application/pdf", "%PDF"}};
  require(starts.contains(mime), fmt::format("unsupported media type '{}'", mime));
  require(from_base64(base64).starts_with(starts.at(mime)), "the data does not match its media type");
  if (!mime.starts_with("image/")) return;
  require(base64.size() <= std::size_t{5} << 20, "the image exceeds 5 MB");
  ++request.images;
}

void add_image_url(Request& request, std::string_view url) {
  constexpr std::string_view scheme = "data:", marker = ";base64,";
  const std::size_t at = url.find(marker);
  require(url.starts_with(scheme) && at != std::string_view::npos, "expected a base64 data URL");
  add_image(request, url.substr(scheme.size(), at - scheme.size()), url.substr(at + marker.size()));
}

void add_to_prompt(Request& request, Peek message) {
  if (message["role"].text() != "user") return request.prompt.push_back(serialize(message.value()));
  request.prompt.emplace_back("user");
  for (const json::value& part : message["content"].items()) request.prompt.push_back(serialize(part));
  std::istringstream text{std::string(message["content"].text())};
  for (std::string line; std::getline(text, line);) request.prompt.push_back(line);
}

json::value parse_strictly(std::string_view text, std::string_view what) {
  json::parse_options options;
  options.max_depth = 2 * max_json_depth;
  boost::system::error_code error;
  json::value value = json::parse(text, error, {}, options);
  require(!error, fmt::format("{} is not valid JSON in UTF-8", what));
  return value;
}

std::string binding(const Request& request) {
  return fingerprint(fmt::format("{}\n{}\n{}", request.model, request.key, fmt::join(request.prompt, "\n")));
}

std::string sign(std::string_view binding, std::string_view thought) {
  return to_base64(fingerprint(fmt::format("{}{}", binding, thought)));
}

std::vector<std::string_view> pieces(std::string_view text) {
  const std::size_t size = std::max<std::size_t>(8, text.size() / 16);
  std::vector<std::string_view> all;
  for (; !text.empty(); text.remove_prefix(all.back().size())) all.push_back(head(text, size));
  return all;
}

}  // namespace tenon::test
