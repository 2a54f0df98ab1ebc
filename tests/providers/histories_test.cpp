// Random histories, with replies from every format, as each model is sent them.
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "codec_support.hpp"
#include "protocol/types/text.hpp"

namespace tenon::providers::testing {
namespace {

struct Step {
  std::vector<std::vector<Content>> user;
  AssistantMessage reply;
  const Format* author = nullptr;
  std::vector<ToolResult> results;
};

std::vector<Content> any_content() {
  const std::vector<Content> parts{Text{""},
                                   Text{" \n"},
                                   Text{"é \"quoted\" \\ \x01"},
                                   Text{"plain"},
                                   Media{"image/png", "AAAA"},
                                   Media{"application/pdf", "BBBB"},
                                   Media{"audio/wav", "CC"}};
  std::vector<Content> content(*rc::gen::inRange(0, 3));
  for (Content& part : content) part = parts[*rc::gen::inRange<std::size_t>(0, parts.size())];
  return content;
}

Step any_step(int& calls) {
  Step step{.author = model_named(*rc::gen::elementOf(model_names)).format};
  step.user.resize(*rc::gen::inRange(0, 3));
  for (auto& content : step.user) content = any_content();
  if (*rc::gen::arbitrary<bool>()) {
    step.reply = decode_events(*step.author, call_events(*step.author, *rc::gen::element("{}", "{\"cut"), false));
  } else {
    step.reply.text = *rc::gen::element("", " ", "Hello");
    step.reply.calls.resize(*rc::gen::inRange(0, 3),
                            {.name = *rc::gen::element("read", "", "1 odd.name"), .arguments = "{}"});
  }
  for (ToolCall& call : step.reply.calls) {
    call.id = *rc::gen::element<std::string>("c", "abcdefgh", "functions.read:\"", std::string(80, 'x')) +
              std::to_string(++calls);
    step.results.push_back({call.id, *rc::gen::element(ToolStatus::completed, ToolStatus::failed), any_content()});
  }
  return step;
}

void add(Encoder& encoder, const Step& step, const Model& model) {
  encoder.add_assistant(step.reply, step.author == model.format);
  for (const ToolResult& result : step.results) encoder.add_result(result);
  for (const auto& content : step.user) encoder.add_user(content);
}

// Checks the rules that all providers share, on any format's body.
class Rules {
 public:
  explicit Rules(const Model& model) : model_(model) {}

  void check(Peek body) {
    for (const std::string_view list : {"messages", "input", "contents"}) {
      for (const json::value& message : body[list].items()) check_message(Peek(message));
    }
    RC_ASSERT(waiting_.empty());
    RC_ASSERT(role_ == "user" || role_ == "tool");
  }

 private:
  void check_message(Peek message) {
    const std::string_view role = message["role"].text();
    if (role == "system") return;
    if (role == "assistant" || role == "model") RC_ASSERT(waiting_.empty() && !role_.empty());
    if (role == "user" && model_.quirks.no_user_after_tool) RC_ASSERT(role_ != "tool");
    if (!role.empty() && role != "tool" && model_.format != &gemini_format) RC_ASSERT(role != role_);
    role_ = !role.empty() ? role : message["output"] ? "tool" : "call";

    if (role == "tool") return answer(message["tool_call_id"].text());
    if (message["output"]) return answer(message["call_id"].text());
    if (message["call_id"]) call(message["call_id"].text(), message["name"].text());
    const Peek content = message["parts"] ? message["parts"] : message["content"];
    if (role == "user" && content.value().is_string()) RC_ASSERT(waiting_.empty());
    if (!role.empty() && !message["tool_calls"]) RC_ASSERT(!content.items().empty() || !trim(content.text()).empty());
    for (const json::value& part : content.items()) check_part(Peek(part));
    for (const json::value& each : message["tool_calls"].items()) {
      call(Peek(each)["id"].text(), Peek(each)["function"]["name"].text());
    }
  }

  void check_part(Peek part) {
    const auto label = [](Peek function) { return function[function["id"] ? "id" : "name"].text(); };
    if (part["text"]) RC_ASSERT(!trim(part["text"].text()).empty());
    if (part["is_error"]) RC_ASSERT(part["content"].value().is_string());
    if (part["input"]) {
      call(part["id"].text(), part["name"].text());
    } else if (const Peek function = part["functionCall"]) {
      if (model_.quirks.signed_calls && waiting_.empty()) RC_ASSERT(!part["thoughtSignature"].text().empty());
      call(label(function), function["name"].text());
    } else if (part["tool_use_id"] || part["functionResponse"]) {
      answer(part["tool_use_id"] ? part["tool_use_id"].text() : label(part["functionResponse"]));
    } else {
      RC_ASSERT(waiting_.empty());
    }
  }

  void call(std::string_view id, std::string_view name) {
    const auto allowed = [](std::string_view text) {
      return !text.empty() && std::ranges::all_of(text, [](char c) { return std::isalnum(c) || c == '_' || c == '-'; });
    };
    RC_ASSERT(allowed(id) && id.size() <= 40 && allowed(name) && !std::isdigit(name[0]));
    if (model_.quirks.nine_character_ids) RC_ASSERT(id.size() == 9 && id.find_first_of("_-") == id.npos);
    if (id != name) RC_ASSERT(ids_.insert(id).second);
    waiting_.push_back(id);
  }

  void answer(std::string_view id) {
    RC_ASSERT(!waiting_.empty() && waiting_.front() == id);
    waiting_.erase(waiting_.begin());
  }

  const Model& model_;
  std::string_view role_;
  std::vector<std::string_view> waiting_;
  std::set<std::string_view> ids_;
};

std::vector<Step> any_history() {
  int calls = 0;
  std::vector<Step> steps(*rc::gen::inRange(1, 7));
  for (Step& step : steps) step = any_step(calls);
  return steps;
}

RC_GTEST_PROP(P26_SwitchingModels, AnyHistoryIsValidForAnyModel, ()) {
  const std::vector<Step> steps = any_history();
  for (const char* name : model_names) {
    const Model model = model_named(name);
    const auto encoder = encoder_for(model);
    for (const Step& step : steps) add(*encoder, step, model);
    const json::value body = body_of(*encoder);
    RC_LOG() << name << ' ' << serialize(body) << '\n';
    Rules(model).check(Peek(body));
  }
}

// The bytes without the markers that move and the brackets that close.
std::string lasting_bytes(const Request& request) {
  std::string bytes;
  for (const std::string_view piece : request.body) {
    const bool is_closing = piece == "]}" || piece == "\"}";
    if (!piece.starts_with(R"(,"cache_control")") && !is_closing) bytes += piece;
  }
  return bytes;
}

RC_GTEST_PROP(P48_PromptCache, ARequestOnlyGrowsAndIsTheSameAfterARestart, ()) {
  const Model model = model_named(*rc::gen::elementOf(model_names));
  const auto live = encoder_for(model);
  const auto restarted = encoder_for(model);
  for (Encoder* encoder : {live.get(), restarted.get()}) encoder->add_user({Text{"Go."}});
  std::string before;
  for (Step& step : any_history()) {
    if (step.reply.calls.empty()) step.reply.text = "Hello";
    add(*live, step, model);
    add(*restarted, step, model);
    const std::string sent = bytes_of(live->request());
    const Request retry = live->request();
    RC_ASSERT(bytes_of(retry) == sent);
    RC_ASSERT(retry.body.size() <= 7U);
    RC_ASSERT(lasting_bytes(retry).starts_with(before));
    before = lasting_bytes(retry);
  }
  RC_ASSERT(bytes_of(restarted->request()) == bytes_of(live->request()));
}

}  // namespace
}  // namespace tenon::providers::testing
