// OpenAI Responses. Reasoning under a changed prefix is rejected here, where the real API drops it silently.
#include <set>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tests/support/model/dialect.hpp"

namespace tenon::test {
namespace {

// The id of an item that followed reasoning ends with that reasoning's id, so that nothing need be remembered.
constexpr std::string_view reasoning_prefix = "rs_";

// The texts in a string or a list of parts.
std::vector<std::string> read_content(Request& request, Peek content, std::string_view text_type) {
  if (content.value().is_string()) return {std::string(content.text())};
  std::vector<std::string> texts;
  for (const json::value& item : content.items()) {
    const Peek part(item);
    const std::string_view type = part["type"].text();
    if (type == text_type || type == "refusal") {
      texts.emplace_back(part["text"].text());
    } else {
      require(type == "input_image" || type == "input_file", fmt::format("unexpected part of type '{}'", type));
      add_image_url(request, part[type == "input_image" ? "image_url" : "file_data"].text());
    }
  }
  return texts;
}

class ResponsesReader {
 public:
  explicit ResponsesReader(Request& request) : request_(request) {}

  void read() {
    const Peek body(request_.body);
    request_.model = body["model"].text();
    request_.key = bearer_key(request_);
    request_.system = body["instructions"].text();
    require(body["stream"].is_true(), "only streaming is scripted");
    require(!body["max_output_tokens"] || body["max_output_tokens"].integer() >= 16, "max_output_tokens is below 16");
    require(!body["reasoning"] || !body["temperature"], "temperature is not supported with reasoning");
    require(body["prompt_cache_key"].text().size() <= 64, "prompt_cache_key is longer than 64 characters");
    for (const json::value& tool : body["tools"].items()) {
      if (Peek(tool)["type"].text() == "function")
        add_tool(request_, Peek(tool)["name"].text(), Peek(tool)["parameters"]);
      request_.prompt.push_back(serialize(tool));
    }
    request_.prompt.push_back(request_.system);
    require(!body["input"].items().empty(), "input must not be empty");
    for (const json::value& item : body["input"].items()) {
      read_item(Peek(item));
      add_to_prompt(request_, Peek(item));
    }
    require_follower();
    require(unanswered_.empty(), "no tool output found for a function call");
  }

 private:
  void read_item(Peek item) {
    const std::string_view type = item["type"].text(), id = item["id"].text();
    const bool models = type == "reasoning" || type == "function_call" || item["role"].text() == "assistant";
    if (models && !in_reply_) binding_ = binding(request_);
    if (!models) require_follower();
    in_reply_ = models;
    awaits_follower_ = type == "reasoning";

    if (type == "reasoning") return read_reasoning(item);
    if (const std::size_t at = id.find(reasoning_prefix); at != std::string_view::npos) {
      require(reasonings_.contains(std::string(id.substr(at))), "an item was provided without its reasoning item");
    }
    const std::string call(item["call_id"].text());
    if (type == "function_call") {
      require(!call.empty() && call.size() <= 64, "call_id must have 1 to 64 characters");
      require(id.empty() || id.starts_with("fc_"), "a function call's id must begin with fc_");
      const json::value arguments = parse_strictly(item["arguments"].text(), "a call's arguments");
      add_call(request_, call, item["name"].text(), Peek(arguments));
      unanswered_.insert(call);
    } else if (type == "function_call_output") {
      require(unanswered_.erase(call) == 1, "no tool call found for the output of " + call);
      const auto texts = read_content(request_, item["output"], "input_text");
      request_.results.push_back({call, fmt::to_string(fmt::join(texts, "\n"))});
    } else {
      require(!item["role"].text().empty(), fmt::format("unknown item of type '{}'", type));
      auto& texts = models ? request_.assistant_texts : request_.user_texts;
      std::ranges::move(read_content(request_, item["content"], models ? "output_text" : "input_text"),
                        std::back_inserter(texts));
    }
  }

  void read_reasoning(Peek item) {
    const std::string_view thought = item["summary"][0]["text"].text();
    require(item["summary"].value().is_array(), "a reasoning item needs its summary");
    require(item["encrypted_content"].text() == sign(binding_, thought),
            "a reasoning item's encrypted_content is missing, or belongs to another prefix, model or account");
    reasonings_.emplace(item["id"].text());
    request_.thoughts.emplace_back(thought);
  }

  void require_follower() const {
    require(!awaits_follower_, "a reasoning item was provided without its required following item");
  }

  Request& request_;
  std::set<std::string> unanswered_;
  std::set<std::string> reasonings_;
  std::string binding_;
  bool in_reply_ = false;
  bool awaits_follower_ = false;
};

class ResponsesSpeaker : public Speaker {
 public:
  using Speaker::Speaker;

  void begin() override { send({{"type", "response.created"}, {"response", response("in_progress")}}); }

  void say(const std::string& text) override {
    if (Peek(open_)["type"].text() != "message") {
      open({{"type", "message"}, {"id", item_id("msg_")}, {"role", "assistant"}, {"content", json::array()}});
      said_.clear();
    }
    stream("response.output_text.delta", text);
    said_ += text;
    const json::object part{{"type", "output_text"}, {"text", said_}, {"annotations", json::array()}};
    open_.as_object()["content"] = json::array(1, part);
  }

  void think(const std::string& text) override {
    reasoning_ = std::string(reasoning_prefix) + random_id();
    open({{"type", "reasoning"}, {"id", reasoning_}, {"summary", json::array()}, {"encrypted_content", "partial"}});
    stream("response.reasoning_summary_text.delta", text);
    open_.as_object()["summary"] = json::array(1, json::object{{"type", "summary_text"}, {"text", text}});
    open_.as_object()["encrypted_content"] = sign(binding(request_), text);
  }

  void call(const Calls& call, const std::string& id) override {
    open({{"type", "function_call"}, {"id", item_id("fc_")}, {"call_id", id}, {"name", call.name}, {"arguments", ""}});
    stream("response.function_call_arguments.delta", call.arguments);
    open_.as_object()["arguments"] = call.arguments;
  }

  void end(Finish finish) override {
    const bool whole = finish == Finish::end || finish == Finish::calls;
    const std::string status = whole ? "completed" : "incomplete";
    close(status);
    json::object last = response(status);
    last["usage"] = {{"input_tokens", request_.input_tokens},
                     {"input_tokens_details", {{"cached_tokens", request_.cached_tokens}}},
                     {"output_tokens", output_tokens}};
    if (!whole) {
      last["incomplete_details"] = {{"reason", finish == Finish::length ? "max_output_tokens" : "content_filter"}};
    }
    send({{"type", "response." + status}, {"response", last}});
  }

 private:
  json::object response(std::string_view status) const {
    return {{"id", "resp_scripted"}, {"model", request_.model}, {"status", status}, {"output", output_}};
  }

  std::string item_id(std::string_view prefix) const { return fmt::format("{}{}{}", prefix, random_id(), reasoning_); }

  void open(const json::object& item) {
    close("completed");
    open_ = item;
    send({{"type", "response.output_item.added"}, {"output_index", output_.size()}, {"item", open_}});
  }

  void close(std::string_view status) {
    if (open_.is_null()) return;
    if (Peek(open_)["type"].text() != "reasoning") open_.as_object()["status"] = status;
    send({{"type", "response.output_item.done"}, {"output_index", output_.size()}, {"item", open_}});
    output_.push_back(std::exchange(open_, nullptr));
  }

  void stream(const char* type, std::string_view text) {
    for (const std::string_view piece : pieces(text)) {
      send({{"type", type}, {"output_index", output_.size()}, {"item_id", open_.at("id")}, {"delta", piece}});
    }
  }

  json::array output_;
  json::value open_;
  std::string said_;
  std::string reasoning_;  // The id of the last reasoning item.
};

}  // namespace

const Dialect responses_dialect{Format::responses, "/responses",
                                [](Request& request) { ResponsesReader(request).read(); },
                                make_speaker<ResponsesSpeaker>, openai_error};

}  // namespace tenon::test
