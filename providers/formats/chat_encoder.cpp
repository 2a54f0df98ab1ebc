#include "providers/formats/chat_encoder.hpp"

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "providers/formats/encoding.hpp"

namespace tenon::providers {
namespace {

// Every server takes a string, but only those with models that see take a list of parts.
constexpr Turn user_string{R"({"role":"user","content":")", R"(\n\n)", R"("})"};
constexpr Turn user_parts{R"({"role":"user","content":[)"};

std::string text_part(std::string_view text, std::string_view marker = "") {
  return fmt::format(R"({{"type":"text","text":{}{}}})", quote(text), marker);
}

void ask_for_reasoning(const Model& model, json::object& fields) {
  if (!model.abilities.reasoning) return;
  const std::optional<Effort> effort = nearest_effort(model, model.effort);
  const bool on = effort != Effort::none;
  switch (model.quirks.reasoning_switch) {
    case ReasoningSwitch::effort:
      if (effort) fields["reasoning_effort"] = name_of(*effort);
      break;
    case ReasoningSwitch::thinking:
      fields["thinking"].emplace_object()["type"] = on ? "enabled" : "disabled";
      if (on && model.quirks.keep_thinking) fields["thinking"].get_object()["clear_thinking"] = false;
      if (on && effort) fields["reasoning_effort"] = name_of(*effort);
      break;
    case ReasoningSwitch::object:
      fields["reasoning"] = effort ? json::object{{"effort", name_of(*effort)}} : json::object{{"enabled", true}};
      break;
    case ReasoningSwitch::object_enabled: fields["reasoning"].emplace_object()["enabled"] = on; break;
    case ReasoningSwitch::enable_thinking: fields["enable_thinking"] = on; break;
    case ReasoningSwitch::chat_template: fields["chat_template_kwargs"].emplace_object()["enable_thinking"] = on; break;
    case ReasoningSwitch::absent: break;
  }
}

class ChatEncoder final : public GrowingEncoder {
 public:
  ChatEncoder(const Model& model, const Prefix& prefix, std::string_view session)
      : GrowingEncoder(model, "/chat/completions", session),
        marks_(model.quirks.cache_markers && model.quirks.passes_cache_markers) {
    const Quirks& quirks = model.quirks;
    set_key_header("authorization", "Bearer ");
    json::object fields{{"model", model.id}, {"stream", true}};
    fields[quirks.max_completion_tokens ? "max_completion_tokens" : "max_tokens"] = model.max_output;
    if (!quirks.no_stream_options) fields["stream_options"].emplace_object()["include_usage"] = true;
    if (quirks.cache_key && !session.empty()) fields["prompt_cache_key"] = head(session, 64);
    if (quirks.eager_arguments && !prefix.tools.empty()) fields["tool_stream"] = true;
    ask_for_reasoning(model, fields);
    begin_body(std::move(fields));
    if (!prefix.tools.empty()) {
      add_field("tools", tool_list(prefix, R"({"type":"function","function":{)", "parameters", "}}"));
    }
    begin_messages("messages");
    if (trim(prefix.system).empty()) return;
    const std::string content = marks_ ? '[' + text_part(prefix.system, cache_marker()) + ']' : quote(prefix.system);
    next_part(whole_messages) += fmt::format(R"({{"role":"system","content":{}}})", content);
  }

 private:
  void write_user(const Turn& turn, std::string_view part) {
    if (std::exchange(after_result_, false) && model().quirks.no_user_after_tool) {
      next_part(whole_messages) += R"({"role":"assistant","content":"I have the results."})";
    }
    next_part(turn) += part;
    if (marks_) mark_last_part();
  }

  void write_text(std::string_view text) override {
    if (marks_ || model().abilities.images || model().abilities.pdfs) return write_user(user_parts, text_part(text));
    const std::string quoted = quote(text);
    write_user(user_string, std::string_view(quoted).substr(1, quoted.size() - 2));
  }

  void write_media(const Media& media) override {
    const std::string_view opening = is_pdf(media) ? R"({"type":"file","file":{"filename":"document.pdf","file_data":)"
                                                   : R"({"type":"image_url","image_url":{"url":)";
    write_user(user_parts, fmt::format("{}{}}}}}", opening, data_url(media)));
  }

  bool result_holds_media(bool /*failed*/) const override { return false; }

  void write_result(const WireResult& result) override {
    std::string& out = next_part(whole_messages);
    out += fmt::format(R"({{"role":"tool","tool_call_id":"{}","content":)", result.id);
    if (marks_) {
      out += '[' + text_part(result.text);
      mark_last_part();
      out += ']';
    } else {
      append_quoted(out, result.text);
    }
    out += '}';
    after_result_ = true;
  }

  void write_reply(const WireReply& reply) override {
    after_result_ = false;
    const std::string_view field = reply.native["field"].text();
    std::string& out = next_part(whole_messages);
    out += R"({"role":"assistant","content":)";
    if (field == "content") {
      out += fmt::format(R"([{{"type":"thinking","thinking":[{}]}}{}])", text_part(reply.reasoning),
                         reply.text.empty() ? "" : ',' + text_part(reply.text));
    } else {
      out += reply.text.empty() ? "null" : quote(reply.text);
    }

    if (const Peek details = reply.native["details"]) {
      out += R"(,"reasoning_details":)" + serialize(details.value());
    } else if (!field.empty() && field != "content") {
      out += fmt::format(",{}:{}", quote(field), quote(reply.reasoning));
    }
    if (model().quirks.always_reasoning && field != "reasoning_content") out += R"(,"reasoning_content":"")";

    for (std::size_t n = 0; n < reply.calls.size(); ++n) {
      const WireCall& call = reply.calls[n];
      out += fmt::format(R"({}{{"id":"{}","type":"function","function":{{"name":"{}","arguments":{}}})",
                         n == 0 ? R"(,"tool_calls":[)" : ",", call.id, call.name, quote(call.arguments));
      if (const Peek extra = reply.native["extra"][n]) out += R"(,"extra_content":)" + serialize(extra.value());
      out += '}';
    }
    out += reply.calls.empty() ? "}" : "]}";
  }

  bool marks_;
  bool after_result_ = false;
};

}  // namespace

std::unique_ptr<Encoder> make_chat_encoder(const Model& model, const Prefix& prefix, std::string_view session) {
  return std::make_unique<ChatEncoder>(model, prefix, session);
}

}  // namespace tenon::providers
