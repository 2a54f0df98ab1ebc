#include "providers/tool_modes.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/formats/formats.hpp"
#include "providers/formats/page.hpp"
#include "providers/text_calls.hpp"

namespace tenon::providers {
namespace {

std::string written(const ToolCall& call, ToolMode mode) {
  if (mode == ToolMode::json) {
    return fmt::format("<tool_call>\n{{\"name\": {}, \"arguments\": {}}}\n</tool_call>", quote(call.name),
                       call.arguments);
  }
  std::string text = fmt::format("<tool_call>\n<function={}>\n", summary(call.name, 64));
  const json::value arguments = parse_json(call.arguments);
  for (const auto& member : Peek(arguments).members()) {
    text += fmt::format("<parameter={}>\n{}\n</parameter>\n", std::string_view(member.key()),
                        argument_text(Peek(member.value())));
  }
  return text + "</function>\n</tool_call>";
}

// A chat page shows only what is in a code block as it was written.
std::string written(const ToolCall& call, const Model& model) {
  const std::string text = written(call, model.tools);
  return model.format == &page_format ? fmt::format("`````xml\n{}\n`````", text) : text;
}

constexpr std::string_view for_a_page =
    "\n\nThe files are on the user's computer, where your built-in tools, canvas and artifacts do not reach. Each "
    "message "
    "takes long, so work in two phases. First choose from the map of the project every file that you need, and read "
    "them "
    "all in one reply. When you have them, make all your edits in one reply.";

// The tools move into the system text. They go first, where every project's cache shares them. How to call one goes
// last and shows a real call, as small models copy a pattern's placeholders.
Prefix describing_tools(Prefix prefix, const Model& model) {
  if (prefix.tools.empty()) return prefix;
  const bool is_page = model.format == &page_format;
  if (is_page) prefix.system += for_a_page;
  std::string tools = "# Tools\n\nEach has a name, a description and the JSON schema of its arguments.\n";
  for (const ToolSpec& tool : std::exchange(prefix.tools, {})) {
    tools += fmt::format("\n## {}\n{}\n{}\n", tool.name, tool.description, tool.schema);
  }
  const std::string_view of_values = model.tools == ToolMode::xml
                                         ? "Write text as it is, with no escapes, and a list as JSON. "
                                           "The line break before </parameter> is not part of the value. "
                                         : "";
  prefix.system = fmt::format(
      "{}\n# Your work\n\n{}\n\nYou can see and change files only by calling the tools above. Write each call "
      "{}, then stop: the results come in the next message. {}When the task is done, reply "
      "without a call. This is how you would read a file named a.txt:\n{}",
      tools, prefix.system,
      is_page ? "in a code block of its own, fenced with five backticks" : "on lines of its own and in no code fence",
      of_values, written({.name = "read", .arguments = R"({"path": "a.txt"})"}, model));
  return prefix;
}

// What tool results hold that looks like calls. A reply that repeats one is quoting it, or has been misled by it.
class Echoes {
 public:
  void add(const ToolResult& result) {
    for (const Content& part : result.content) {
      const auto* text = std::get_if<Text>(&part);
      if (text != nullptr && may_hold_call(text->text)) seen_.append(letters_of(text->text)) += ' ';
    }
  }

  bool has(std::string_view call) const { return holds(seen_, letters_of(call)); }

 private:
  static bool holds(std::string_view text, std::string_view part) {
    return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
  }

  static bool may_hold_call(std::string_view text) {
    constexpr std::array signs{"\"arguments\"", "\"parameters\"", "<function=", "<invoke ", "[TOOL_CALLS]"};
    return std::ranges::any_of(signs, [&](const char* sign) { return holds(text, sign); });
  }

  // The same however it is laid out, and with or without line numbers.
  static std::string letters_of(std::string_view text) {
    std::string letters(text);
    std::erase_if(letters, [](unsigned char c) { return c < 0x80 && std::isalpha(c) == 0; });
    return letters;
  }

  std::string seen_;
};

// What the encoder knows, and its decoders need.
struct Conversation {
  Model model;
  std::vector<ToolSpec> tools;
  Echoes echoes;
};

// Holds text back from where a call may start, and takes the calls out of it at the end.
class TextCallDecoder final : public Decoder {
 public:
  TextCallDecoder(const Conversation& conversation, OnDelta on_delta)
      : conversation_(conversation),
        on_delta_(std::move(on_delta)),
        inner_(conversation.model.format->decoder(conversation.model, [this](Channel channel, std::string_view text) {
          channel == Channel::text ? take(text) : on_delta_(channel, text);
        })) {}

  void on_event(std::string_view data) override { inner_->on_event(data); }
  Usage usage() const override { return inner_->usage(); }

  AssistantMessage finish() override {
    AssistantMessage reply = inner_->finish();
    const std::string shown = reply.text.substr(0, passed_);
    take_calls_from(reply);
    // Clients need not take back the blank lines before a call.
    if (shown.starts_with(reply.text) && trim(shown) == trim(reply.text)) reply.text = shown;
    if (reply.text.starts_with(shown)) pass(std::string_view(reply.text).substr(shown.size()));
    return reply;
  }

 private:
  void take(std::string_view text) {
    if (in_call_) return;
    if (mid_line_ && text.find('\n') == std::string_view::npos) return pass(text);
    held_ += text;
    std::size_t at = 0;  // All before it is no call.
    for (; at < held_.size(); mid_line_ = true) {
      if (mid_line_) {
        const std::size_t newline = held_.find('\n', at);
        mid_line_ = newline == std::string::npos;
        at = mid_line_ ? held_.size() : newline + 1;
        if (at == held_.size()) break;
      }
      const Opens opens = opens_call(std::string_view(held_).substr(at), passed_ + at == 0);
      in_call_ = opens == Opens::yes;
      if (opens != Opens::no) break;
    }
    pass(std::string_view(held_).substr(0, at));
    held_.erase(0, at);
  }

  void pass(std::string_view text) {
    passed_ += text.size();
    if (!text.empty()) on_delta_(Channel::text, text);
  }

  void take_calls_from(AssistantMessage& reply) const {
    const Model& model = conversation_.model;
    const bool native = model.tools == ToolMode::native;
    const bool is_page = model.format == &page_format;  // Its `native` says where the chat is, and holds no text.
    if (!native && !is_page && !reply.calls.empty()) reply.native.clear();  // Its calls will be sent back as text.
    TextCalls found = find_text_calls(reply, conversation_.tools, model.tools);
    const auto is_echo = [&](std::string_view source) { return conversation_.echoes.has(source); };
    if (found.calls.empty() || std::ranges::any_of(found.sources, is_echo)) return;

    // The blocks of the other formats hold the text as it came, which is right only for sound calls in a text mode.
    const bool sound = std::ranges::none_of(found.calls, [](const ToolCall& call) { return call.problem.has_value(); });
    if (model.format != &chat_format && !is_page && (native || !sound || found.invented_results)) reply.native.clear();
    reply.text = std::move(found.prose);
    reply.calls = std::move(found.calls);
    if (reply.stop == Stop::end) reply.stop = Stop::tool_calls;
  }

  const Conversation& conversation_;
  OnDelta on_delta_;
  std::unique_ptr<Decoder> inner_;
  std::string held_;
  std::size_t passed_ = 0;
  bool mid_line_ = false;
  bool in_call_ = false;
};

class TextCallEncoder final : public Encoder {
 public:
  TextCallEncoder(const Model& model, const Prefix& prefix, std::string_view session)
      : conversation_{model, prefix.tools},
        mode_(model.tools),
        inner_(model.format->encoder(model, mode_ == ToolMode::native ? prefix : describing_tools(prefix, model),
                                     session)) {}

  void add_user(const std::vector<Content>& content) override { inner_->add_user(content); }

  void add_assistant(const AssistantMessage& message, bool own) override {
    if (mode_ == ToolMode::native || message.calls.empty()) return inner_->add_assistant(message, own);
    AssistantMessage plain = message;
    calls_ = std::exchange(plain.calls, {});
    for (const ToolCall& call : calls_) {
      plain.text.append(plain.text.empty() || plain.text.ends_with('\n') ? "" : "\n") +=
          written(call, conversation_.model);
    }
    inner_->add_assistant(plain, own);
  }

  void add_result(const ToolResult& result) override {
    conversation_.echoes.add(result);
    if (mode_ == ToolMode::native) return inner_->add_result(result);
    const auto call = std::ranges::find(calls_, result.call, &ToolCall::id);
    const std::string text = text_of(result.content);
    // No result can close its own tag and go on as the user.
    const std::string suffix = text.find("</tool_result") == std::string::npos ? "" : '_' + fingerprint(text);
    std::vector<Content> content{Text{fmt::format("<tool_result{0} name={1}{2}>\n{3}\n</tool_result{0}>", suffix,
                                                  quote(call == calls_.end() ? "" : summary(call->name, 64)),
                                                  result.status == ToolStatus::completed ? "" : " failed", text)}};
    std::ranges::copy_if(result.content, std::back_inserter(content),
                         [](const Content& part) { return std::holds_alternative<Media>(part); });
    inner_->add_user(content);
  }

  Request request() override {
    Request request = inner_->request();
    request.decoder = [this](OnDelta on_delta) {
      return std::make_unique<TextCallDecoder>(conversation_, std::move(on_delta));
    };
    return request;
  }

 private:
  Conversation conversation_;
  ToolMode mode_;
  std::unique_ptr<Encoder> inner_;
  std::vector<ToolCall> calls_;  // Of the last reply.
};

}  // namespace

std::unique_ptr<Encoder> encoder_in_tool_mode(const Model& model, const Prefix& prefix, std::string_view session) {
  if (model.tools == ToolMode::native && !model.recover_calls) return model.format->encoder(model, prefix, session);
  return std::make_unique<TextCallEncoder>(model, prefix, session);
}

}  // namespace tenon::providers
