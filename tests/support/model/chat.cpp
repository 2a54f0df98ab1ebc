// OpenAI Chat Completions, with the rules of the hosts that copy it.
#include <array>
#include <set>

#include <fmt/format.h>

#include "tests/support/model/dialect.hpp"

namespace tenon::test {
namespace {

bool is_mistral(const Request& request) {
  return request.model.starts_with("mistral") || request.model.starts_with("codestral");
}

void read_user(Request& request, Peek content) {
  require(!content.text().empty() || !content.items().empty(), "a user message must not be empty");
  if (content.value().is_string()) request.user_texts.emplace_back(content.text());
  for (const json::value& item : content.items()) {
    const Peek part(item);
    if (part["type"].text() == "text") {
      request.user_texts.emplace_back(part["text"].text());
    } else {
      add_image_url(request, (part["file"] ? part["file"]["file_data"] : part["image_url"]["url"]).text());
    }
  }
}

void read_assistant(Request& request, Peek message, std::set<std::string>& unanswered) {
  const Peek calls = message["tool_calls"];
  require(!calls || !calls.items().empty(), "tool_calls must not be an empty array");
  require(calls || !message["content"].text().empty() || !message["content"].items().empty(),
          "an assistant message needs content or tool_calls");
  require(Peek(request.body)["thinking"]["type"].text() != "enabled" || !request.model.starts_with("deepseek") ||
              message["reasoning_content"],
          "while thinking, every assistant message needs reasoning_content");
  if (const auto text = message["content"].text(); !text.empty()) request.assistant_texts.emplace_back(text);
  if (const auto text = message["reasoning_content"].text(); !text.empty()) request.thoughts.emplace_back(text);
  for (const json::value& item : calls.items()) {
    const Peek call(item);
    const std::string_view id = call["id"].text();
    require(!id.empty() && id.size() <= 40, "a call id must have 1 to 40 characters");
    require(!is_mistral(request) || (id.size() == 9 && is_name(id) && id.find_first_of("_-") == std::string_view::npos),
            "a call id must be 9 letters or digits");
    require(call["type"].text() == "function", "a call must have the type function");
    const json::value arguments = parse_strictly(call["function"]["arguments"].text(), "a call's arguments");
    add_call(request, id, call["function"]["name"].text(), Peek(arguments));
    unanswered.emplace(id);
  }
}

void read(Request& request) {
  const Peek body(request.body);
  request.model = body["model"].text();
  request.key = bearer_key(request);
  require(body["stream"].is_true(), "only streaming is scripted");
  require(!body["max_tokens"] || !body["max_completion_tokens"], "give max_tokens or max_completion_tokens, not both");
  require(!body["tools"] || !body["tools"].items().empty(), "tools must not be an empty array");
  for (const json::value& tool : body["tools"].items()) {
    require(Peek(tool)["type"].text() == "function", "a tool must have the type function");
    add_tool(request, Peek(tool)["function"]["name"].text(), Peek(tool)["function"]["parameters"]);
    request.prompt.push_back(serialize(tool));
  }

  std::set<std::string> unanswered;
  std::string_view previous;
  for (const json::value& item : body["messages"].items()) {
    const Peek message(item);
    const std::string_view role = message["role"].text();
    require(role == "tool" || unanswered.empty(), "each call needs a tool message right after its assistant message");
    if (role == "system" || role == "developer") {
      require(previous.empty(), "a system message must come first");
      request.system = (message["content"].items().empty() ? message["content"] : message["content"][0]["text"]).text();
    } else if (role == "user") {
      require(previous != "tool" || !is_mistral(request), "a user message cannot follow a tool message");
      read_user(request, message["content"]);
    } else if (role == "assistant") {
      read_assistant(request, message, unanswered);
    } else {
      const std::string id(message["tool_call_id"].text());
      require(role == "tool", fmt::format("unknown role '{}'", role));
      require(unanswered.erase(id) == 1, "a tool message answers no open call: " + id);
      require(message["content"].value().is_string(), "a tool message holds only text");
      request.results.push_back({id, std::string(message["content"].text())});
    }
    add_to_prompt(request, message);
    previous = role;
  }
  require(unanswered.empty() && (previous == "user" || previous == "tool"),
          "the conversation must end with a user message, or the results of all calls");
}

class ChatSpeaker : public Speaker {
 public:
  using Speaker::Speaker;

  void begin() override { delta({{"role", "assistant"}, {"content", nullptr}}); }

  void say(const std::string& text) override {
    for (const std::string_view piece : pieces(text)) delta({{"content", piece}});
  }

  void think(const std::string& text) override {
    for (const std::string_view piece : pieces(text)) delta({{"content", nullptr}, {"reasoning_content", piece}});
  }

  void call(const Calls& call, const std::string& id) override {
    const int index = call.index.value_or(calls_++);
    json::object start{{"index", index}, {"type", "function"}, {"function", {{"name", call.name}, {"arguments", ""}}}};
    if (!id.empty()) start["id"] = id;
    call_delta(start);
    for (const std::string_view piece : pieces(call.arguments)) {
      call_delta({{"index", index}, {"function", {{"arguments", piece}}}});
    }
  }

  void end(Finish finish) override {
    constexpr std::array reasons{"stop", "tool_calls", "length", "content_filter"};
    delta({}, reasons.at(static_cast<int>(finish)));
    if (Peek(request_.body)["stream_options"]["include_usage"].is_true() || is_mistral(request_)) {
      send({{"choices", json::array()},
            {"usage",
             {{"prompt_tokens", request_.input_tokens},
              {"completion_tokens", output_tokens},
              {"total_tokens", request_.input_tokens + output_tokens},
              {"prompt_tokens_details", {{"cached_tokens", request_.cached_tokens}}}}}});
    }
    connection_.write_chunk("data: [DONE]\n\n");
  }

 private:
  void delta(const json::object& fields, const json::value& finish = nullptr) {
    const json::object choice{{"index", 0}, {"delta", fields}, {"finish_reason", finish}};
    send({{"object", "chat.completion.chunk"}, {"model", request_.model}, {"choices", json::array(1, choice)}});
  }

  void call_delta(const json::object& call) { delta({{"tool_calls", json::array(1, call)}}); }

  int calls_ = 0;
};

}  // namespace

const Dialect chat_dialect{Format::chat, "/chat/completions", read, make_speaker<ChatSpeaker>, openai_error};

}  // namespace tenon::test
