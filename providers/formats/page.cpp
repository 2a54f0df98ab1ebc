#include "providers/formats/page.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/formats.hpp"
#include "providers/text_calls.hpp"

namespace tenon::providers {
namespace {

class PageEncoder final : public Encoder {
 public:
  PageEncoder(const Model& /*model*/, const Prefix& prefix, std::string_view /*session*/)
      : request_{.whole = prefix.system + "\n\n# The conversation"} {}

  void add_user(const std::vector<Content>& content) override {
    for (const Content& part : content) {
      const auto* text = std::get_if<Text>(&part);
      const std::string_view words =
          text != nullptr ? std::string_view(text->text) : "[An image or PDF was left out, as it cannot be typed.]";
      request_.whole.append("\n\n") += words;
      request_.news.append(request_.news.empty() ? "" : "\n\n") += words;
    }
  }

  void add_assistant(const AssistantMessage& message, bool own) override {
    request_.whole += fmt::format("\n\n<your_earlier_reply>\n{}\n</your_earlier_reply>", message.text);
    request_.news.clear();
    request_.chat.reset();
    if (own && message.native.starts_with('{')) request_.chat = from_json<PageChat>(parse_json(message.native));
  }

  void add_result(const ToolResult& result) override { add_user(result.content); }

  Request request() override {
    body_ = serialize(to_json(request_));
    return {.body = {body_}};
  }

 private:
  PageRequest request_;
  std::string body_;
};

// A page renders what is outside a code block, which loses its indentation and more. So calls come in blocks.
struct Unfenced {
  std::string text;              // With the calls out of their blocks.
  std::size_t settled = 0;       // How much of it will stay as it is, however the reply goes on.
  std::size_t bare_call = npos;  // Where the first call stands that was in no block.
};

bool starts_call(std::string_view text) { return opens_call(trim(text), false) == Opens::yes; }

// The last line changes as marks are closed and become emphasis, code, links or a table.
std::size_t settled_part(std::string_view line) {
  const std::size_t space = line.substr(0, line.find_first_of("*_`[|~<$!")).rfind(' ');
  return space == npos ? 0 : space;
}

Unfenced unfence(std::string_view rest) {
  const auto take_line = [&] {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
    rest.remove_prefix(line.size());
    return line;
  };
  Unfenced found;
  while (!rest.empty()) {
    const std::size_t start = found.text.size();
    const std::string_view line = take_line();
    const std::size_t indent = std::min(line.find_first_not_of(" -.0123456789"), line.size());  // In a list.
    const std::string_view fence = line.substr(indent, line.find_first_not_of('`', indent) - indent);
    if (fence.size() < 3 || line.find('`', indent + fence.size()) != npos) {
      if (line.find("<tool_call>") != npos && line.find("<function=") != npos &&
          line.find('`') > line.find("<tool_call>"))
        found.bare_call = std::min(found.bare_call, start + line.find("<tool_call>"));
      if (starts_call(line)) found.bare_call = std::min(found.bare_call, start);
      found.text += line;
      found.settled = start + settled_part(line);
      continue;
    }
    const bool holds_call = starts_call(rest);
    if (!holds_call) found.text += line;
    found.settled = start;
    for (bool is_first = true; !rest.empty(); is_first = false) {
      std::string_view inner = take_line();
      const bool closes = trim(inner) == fence;
      if (!closes && !is_first) found.settled = found.text.size();
      if (holds_call) inner.remove_prefix(std::min({indent, inner.find_first_not_of(' '), inner.size()}));
      if (!closes || !holds_call) found.text += inner;
      if (closes) break;
    }
  }
  return found;
}

class PageDecoder final : public EventDecoder {
 public:
  explicit PageDecoder(OnDelta on_delta) : EventDecoder(std::move(on_delta)) {}

 private:
  void take(Peek given) override {
    const auto event = from_json<PageEvent>(given.value());
    const Unfenced reply = unfence(event.markdown);
    const std::string_view text =
        std::string_view(reply.text).substr(0, std::min(reply.bare_call, event.chat ? npos : reply.settled));
    if (text.starts_with(message_.text)) emit(Channel::text, text.substr(message_.text.size()));
    if (!event.chat) return;

    constexpr std::int64_t bytes_a_token = 4;  // A page tells no count.
    message_.text = text;
    message_.native = serialize(to_json(*event.chat));
    message_.usage = {.input = event.sent / bytes_a_token, .output = std::ssize(event.markdown) / bytes_a_token};
    if (reply.bare_call != npos) {
      message_.calls.push_back({.name = "call",
                                .problem = "A call was outside a code block, where the page garbles it, so no call of "
                                           "that reply was run. Make them again, each in a code block."});
    }
    ended_ = true;
  }

  void complete() override {}
};

}  // namespace

constinit const Format page_format{"page", make_encoder<PageEncoder>, make_decoder<PageDecoder>};

}  // namespace tenon::providers
