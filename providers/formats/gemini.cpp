// Google's generateContent. `native` is the reply's parts where some are signed, with an empty functionCall for each
// call.
#include <array>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/formats/formats.hpp"

namespace tenon::providers {
namespace {

constexpr Turn gemini_user_turn{R"({"role":"user","parts":[)"};
constexpr Turn results_turn{R"({"role":"user","parts":[)"};  // Holds as many parts as there were calls, and no more.
constexpr Turn model_turn{R"({"role":"model","parts":[)"};

std::string gemini_text(std::string_view text) { return fmt::format(R"({{"text":{}}})", quote(text)); }

std::string gemini_media(const Media& media) {
  return fmt::format(R"({{"inlineData":{{"mimeType":{},"data":{}}}}})", quote(media.mime), quote(media.data));
}

std::string path_of(std::string_view id) {
  if (id.starts_with("models/")) id.remove_prefix(id.find('/') + 1);
  return fmt::format("/models/{}:streamGenerateContent?alt=sse",
                     boost::urls::encode(id, boost::urls::unreserved_chars));
}

json::object thinking_config(const Model& model) {
  const std::optional<Effort> effort = nearest_effort(model, model.effort);
  json::object config{{"includeThoughts", effort != Effort::none}};
  if (model.quirks.thinking_budget) {
    config["thinkingBudget"] = effort ? thinking_budget(model, *effort) : -1;
  } else if (effort) {
    constexpr std::array levels{"MINIMAL", "MINIMAL", "LOW", "MEDIUM", "HIGH", "XHIGH", "XHIGH"};
    config["thinkingLevel"] = levels.at(static_cast<std::size_t>(*effort));
  }
  return config;
}

class GeminiEncoder final : public GrowingEncoder {
 public:
  GeminiEncoder(const Model& model, const Prefix& prefix, std::string_view session)
      : GrowingEncoder(model, path_of(model.id), session) {
    set_key_header("x-goog-api-key");
    json::object generation{{"maxOutputTokens", model.max_output}};
    if (model.abilities.reasoning) generation["thinkingConfig"] = thinking_config(model);
    begin_body({{"generationConfig", std::move(generation)}});
    if (!trim(prefix.system).empty()) {
      add_field("systemInstruction", fmt::format(R"({{"parts":[{}]}})", gemini_text(prefix.system)));
    }
    if (!prefix.tools.empty()) {
      add_field("tools",
                fmt::format(R"([{{"functionDeclarations":{}}}])", tool_list(prefix, "{", "parametersJsonSchema", "}")));
    }
    begin_messages("contents");
  }

 private:
  void write_text(std::string_view text) override { next_part(gemini_user_turn) += gemini_text(text); }
  void write_media(const Media& media) override { next_part(gemini_user_turn) += gemini_media(media); }
  bool result_holds_media(bool /*failed*/) const override { return model().quirks.signed_calls; }

  std::string id_member(std::string_view id) const {
    return model().quirks.signed_calls ? fmt::format(R"("id":"{}",)", id) : "";
  }

  void write_result(const WireResult& result) override {
    std::string parts;
    for (const Media* media : result.media) parts.append(parts.empty() ? R"(,"parts":[)" : ",") += gemini_media(*media);
    next_part(results_turn) += fmt::format(R"({{"functionResponse":{{{}"name":"{}","response":{{"{}":{}}}{}{}}}}})",
                                           id_member(result.id), result.name, result.failed ? "error" : "output",
                                           quote(result.text), parts, parts.empty() ? "" : "]");
  }

  // A reply's first call must be signed. This value stands in where another model made it.
  void write_call(const WireCall& call, bool is_first, std::string_view signature) {
    if (signature.empty() && is_first && model().quirks.signed_calls) signature = "skip_thought_signature_validator";
    next_part(model_turn) +=
        fmt::format(R"({{"functionCall":{{{}"name":"{}","args":{}}}{}}})", id_member(call.id), call.name,
                    call.arguments, signature.empty() ? "" : R"(,"thoughtSignature":)" + quote(signature));
  }

  void write_reply(const WireReply& reply) override {
    std::size_t next = 0;
    for (const json::value& part : reply.native.items()) {
      if (!Peek(part)["functionCall"]) {
        next_part(model_turn) += serialize(part);
      } else if (next < reply.calls.size()) {
        const WireCall& call = reply.calls[next];  // Its signature holds only for the name that it was given.
        write_call(call, next == 0, call.renamed ? "" : Peek(part)["thoughtSignature"].text());
        ++next;
      }
    }
    if (!reply.native && !reply.text.empty()) next_part(model_turn) += gemini_text(reply.text);
    for (; next < reply.calls.size(); ++next) write_call(reply.calls[next], next == 0, "");
  }
};

class GeminiDecoder final : public EventDecoder {
 public:
  explicit GeminiDecoder(OnDelta on_delta) : EventDecoder(std::move(on_delta)) {}

 private:
  enum class Kind : std::uint8_t { text, thought, call };

  struct Part {
    Kind kind;
    std::string text;
    std::string signature;
  };

  void take(Peek event) override {
    note_model(event["modelVersion"]);
    const Peek candidate = event["candidates"][0];
    for (const json::value& part : candidate["content"]["parts"].items()) take_part(Peek(part));
    take_finish(candidate["finishReason"].text());
    if (const Peek blocked = event["promptFeedback"]["blockReason"]) refuse(blocked.text());

    if (const Peek usage = event["usageMetadata"]; usage["promptTokenCount"]) {
      message_.usage = {.input = tokens(usage["promptTokenCount"]),
                        .cached = tokens(usage["cachedContentTokenCount"]),
                        .output = tokens(usage["candidatesTokenCount"]) + tokens(usage["thoughtsTokenCount"])};
    }
  }

  void take_part(Peek part) {
    const Peek call = part["functionCall"];
    const std::string_view text = part["text"].text();
    const std::string_view signature = part["thoughtSignature"].text();
    const Kind kind = call ? Kind::call : part["thought"].is_true() ? Kind::thought : Kind::text;
    if (call) {
      message_.calls.push_back({std::string(call["id"].text()), std::string(call["name"].text()),
                                call["args"] ? argument_text(call["args"]) : "{}"});
    }
    emit(kind == Kind::thought ? Channel::reasoning : Channel::text, text);

    // A signed part is echoed as it came. Unsigned text is merged, and unsigned thoughts are not needed again.
    const bool is_plain = !call && signature.empty();
    if (is_plain && (kind == Kind::thought || text.empty())) return;
    if (is_plain && !parts_.empty() && parts_.back().kind == Kind::text && parts_.back().signature.empty()) {
      parts_.back().text += text;
    } else {
      check_room(parts_.size());
      parts_.push_back({kind, std::string(text), std::string(signature)});
    }
  }

  void take_finish(std::string_view reason) {
    if (reason.empty() || reason == "FINISH_REASON_UNSPECIFIED") return;
    ended_ = true;
    if (reason == "STOP") return;
    if (reason == "MAX_TOKENS" || reason == "CONTINUATION") {
      message_.stop = Stop::length;
    } else if (reason == "MISSING_THOUGHT_SIGNATURE") {
      throw ProviderError(Fault::stale_reasoning, "a thought signature is missing");
    } else if (reason.starts_with("MALFORMED") || reason.find("TOOL_CALL") != std::string_view::npos ||
               reason == "OTHER") {
      throw ProviderError(Fault::transient, fmt::format("the reply ended with {}", reason));
    } else {
      refuse(reason);
    }
  }

  void refuse(std::string_view reason) {
    ended_ = true;
    message_.stop = Stop::refusal;
    if (message_.text.empty()) emit(Channel::text, fmt::format("The provider blocked this reply ({}).", reason));
  }

  void complete() override {
    if (std::ranges::all_of(parts_, &std::string::empty, &Part::signature)) return;
    json::array native;
    for (const Part& part : parts_) {
      json::object& object = native.emplace_back(json::object()).get_object();
      if (part.kind == Kind::call) {
        object["functionCall"].emplace_object();
      } else {
        object["text"] = part.text;
      }
      if (part.kind == Kind::thought) object["thought"] = true;
      if (!part.signature.empty()) object["thoughtSignature"] = part.signature;
    }
    message_.native = serialize(json::value(std::move(native)));
  }

  std::vector<Part> parts_;
};

}  // namespace

constinit const Format gemini_format{"gemini", make_encoder<GeminiEncoder>, make_decoder<GeminiDecoder>};

}  // namespace tenon::providers
