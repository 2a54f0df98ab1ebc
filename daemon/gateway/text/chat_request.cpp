#include "daemon/gateway/text/chat_request.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/gateway/text/wording.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::gateway {
namespace {

constexpr std::size_t max_images = 100;

bool is_image(const Content& part) { return std::holds_alternative<Media>(part); }

Media image_at(std::string_view url) {
  constexpr std::string_view start = "data:", middle = ";base64,";
  const std::size_t at = url.find(middle);
  if (!url.starts_with(start) || at == npos) throw BadInput("image_url: only a data: URL in base64 is taken");
  return {std::string(url.substr(start.size(), at - start.size())), std::string(url.substr(at + middle.size()))};
}

std::vector<Content> parts_of(Peek content) {
  if (content.value().is_string()) return {Text{std::string(content.text())}};
  std::vector<Content> parts;
  for (const json::value& item : content.items()) {
    const Peek part(item);
    const std::string_view type = part["type"].text();
    if (type == "text") {
      parts.emplace_back(Text{std::string(part["text"].text())});
    } else if (type == "image_url") {
      parts.emplace_back(image_at(part["image_url"]["url"].text()));
    } else {
      throw BadInput(fmt::format("content: a part is text or an image_url, not \"{}\"", summary(type, 40)));
    }
  }
  return parts;
}

std::string next_mark(std::string_view mark, std::string_view role, const std::vector<Content>& parts) {
  std::string all = fmt::format("{} {} {}", mark, role, trim(text_of(parts)));
  for (const Content& part : parts) all += is_image(part) ? std::get<Media>(part).data : "";
  return fingerprint(all);
}

json::value schema_asked(Peek format) {
  if (format["type"].text() == "json_object") return json::object({{"type", "object"}});
  if (format["type"].text() != "json_schema") return nullptr;
  if (!format["json_schema"]["schema"]) throw BadInput("response_format: json_schema.schema is missing");
  return format["json_schema"]["schema"].value();
}

}  // namespace

ChatRequest::ChatRequest(std::string_view body, std::string_view idempotency_key)
    : own_mark(fmt::format("request {}{}", fingerprint(body), fingerprint(idempotency_key))) {
  const json::value parsed = parse_json(without_bom(body));
  const Peek request(parsed);
  if (!request["tools"].items().empty() || !request["functions"].items().empty())
    throw BadInput("tools: tenon runs its own tools, and calls none of a client's");
  if (request["n"].integer() > 1) throw BadInput("n: there is only one choice");
  const json::array& messages = request["messages"].items();
  if (messages.empty() || Peek(messages.back())["role"].text() != "user")
    throw BadInput("messages: expected a list that ends with a message of the user's");

  earlier_mark = fingerprint(request["user"].text());
  for (const json::value& each : messages) {
    const std::string_view role = Peek(each)["role"].text();
    if (!is_one_of(role, "system developer user assistant"))
      throw BadInput(fmt::format("role: expected system, developer, user or assistant, not \"{}\"", summary(role, 40)));
    message = parts_of(Peek(each)["content"]);
    if (&each == &messages.back()) break;
    earlier_mark = next_mark(earlier_mark, role, message);
    earlier.emplace_back(attachment(fmt::format("earlier-message:{}", role), text_of(message)));
    std::ranges::copy_if(message, std::back_inserter(earlier), is_image);
  }
  std::erase_if(message,
                [](const Content& part) { return !is_image(part) && trim(std::get<Text>(part).text).empty(); });
  if (message.empty()) throw BadInput("messages: the last one is empty");
  if (std::cmp_greater(std::ranges::count_if(message, is_image) + std::ranges::count_if(earlier, is_image), max_images))
    throw BadInput("messages: they may hold at most 100 images");
  schema = schema_asked(request["response_format"]);
  streams = request["stream"].is_true();
  streams_usage = request["stream_options"]["include_usage"].is_true();
}

std::string ChatRequest::mark_after(std::string_view reply) const {
  return next_mark(next_mark(earlier_mark, "user", message), "assistant", {Text{std::string(reply)}});
}

}  // namespace tenon::gateway
