// OpenAI Chat Completions, as its many imitators stream it. The encoder is in chat_encoder.cpp.
#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "providers/formats/chat_encoder.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/formats.hpp"
#include "providers/formats/think_tags.hpp"

namespace tenon::providers {
namespace {

// A call, or a fragment of one.
struct Call {
  std::optional<std::int64_t> index;
  std::string id;
  std::string name;
  std::string arguments;
  json::value extra;
};

// Servers leave out the index or the id, or give several calls the same.
bool may_continue(const Call& call, const Call& fragment) {
  return (!fragment.index || !call.index || call.index == fragment.index) &&
         (fragment.id.empty() || call.id.empty() || call.id == fragment.id);
}

bool starts_another(const Call& call, const Call& fragment) {
  if (!fragment.name.empty() && !call.name.empty() && fragment.name != call.name) return true;
  return trim(fragment.arguments).starts_with('{') && trim(call.arguments).ends_with('}') &&
         is_json_object(call.arguments);
}

// In a range where sums cannot overflow, and no reply takes back what others have spent.
double dollars(Peek amount) { return std::clamp(amount.number(), 0.0, 1e6); }

class ChatDecoder final : public EventDecoder {
 public:
  explicit ChatDecoder(OnDelta on_delta) : EventDecoder(std::move(on_delta)) {}

 private:
  void take(Peek event) override {
    note_model(event["model"]);
    const Peek choice = event["choices"][0];
    if (choice["error"]) fail(choice);
    const Peek delta = choice["delta"];
    take_reasoning(delta);
    take_content(delta["content"]);
    if (const std::string_view refusal = delta["refusal"].text(); !refusal.empty()) {
      emit(Channel::text, refusal);
      message_.stop = Stop::refusal;
    }
    for (const json::value& item : delta["tool_calls"].items()) take_fragment(Peek(item), Peek(item)["function"]);
    if (!delta["function_call"].members().empty()) take_fragment({}, delta["function_call"]);
    take_finish(choice["finish_reason"].text());
    for (const Peek usage : {event["x_groq"]["usage"], choice["usage"], event["usage"]}) take_usage(usage);
  }

  // Some servers give no finish reason, and others no marker. Either will do.
  void take_done_marker() override { ended_ = ended_ || !message_.text.empty() || !calls_.empty(); }

  void take_content(Peek content) {
    if (!content.text().empty()) think_tags_.feed(content.text());
    for (const json::value& part : content.items()) {
      think_tags_.feed(Peek(part)["text"].text());
      for (const json::value& thought : Peek(part)["thinking"].items()) {
        reasoning_field_ = "content";
        emit(Channel::reasoning, Peek(thought)["text"].text());
      }
    }
  }

  void take_reasoning(Peek delta) {
    for (const json::value& piece : delta["reasoning_details"].items()) take_detail(Peek(piece));
    for (const std::string_view field : {"reasoning_content", "reasoning", "reasoning_text"}) {
      if (const std::string_view text = delta[field].text(); !text.empty()) {
        reasoning_field_ = field;
        return emit(Channel::reasoning, text);
      }
    }
  }

  // Pieces of one text or summary are merged. Its signature comes in a late one.
  void take_detail(Peek piece) {
    const Peek last = details_.empty() ? Peek() : Peek(details_.back());
    const std::string_view type = piece["type"].text();
    if ((type != "reasoning.text" && type != "reasoning.summary") || type != last["type"].text() ||
        piece["index"].value() != last["index"].value()) {
      check_room(details_.size());
      return details_.push_back(piece.value());
    }
    for (const auto& member : piece.members()) {
      json::value& merged = details_.back().get_object()[member.key()];
      if (merged.is_string() && (member.key() == "text" || member.key() == "summary")) {
        merged.get_string().append(Peek(member.value()).text());
      } else if (Peek(merged).text().empty()) {
        merged = member.value();
      }
    }
  }

  void take_fragment(Peek item, Peek function) {
    Call fragment{.index = item["index"] ? std::optional(item["index"].integer()) : std::nullopt,
                  .id = std::string(item["id"].text()),
                  .name = std::string(function["name"].text()),
                  .arguments = argument_text(function["arguments"])};
    Call& call = call_for(fragment);
    if (call.id.empty()) call.id = fragment.id;
    if (call.name.empty()) call.name = fragment.name;
    count(fragment.arguments);
    call.arguments += fragment.arguments;
    if (const Peek extra = item["extra_content"]) call.extra = extra.value();
  }

  Call& call_for(const Call& fragment) {
    const auto found =
        std::find_if(calls_.rbegin(), calls_.rend(), [&](const Call& call) { return may_continue(call, fragment); });
    std::string name = fragment.name;
    if (found != calls_.rend()) {
      if (!starts_another(*found, fragment)) return *found;
      // What came before was a placeholder, or the server now repeats the call whole.
      const bool is_repeat =
          found->arguments == fragment.arguments && (name.empty() || (name == found->name && !fragment.id.empty()));
      if (is_repeat || (name.empty() && found->arguments == "{}")) {
        found->arguments.clear();
        return *found;
      }
      if (name.empty()) name = found->name;
    }
    check_room(calls_.size());
    return calls_.emplace_back(Call{.index = fragment.index, .name = std::move(name)});
  }

  void take_finish(std::string_view reason) {
    if (reason.empty()) return;
    if (reason == "error" || reason == "network_error" || reason == "insufficient_system_resource") {
      throw ProviderError(Fault::transient, fmt::format("the reply ended with {}", reason));
    }
    if (reason == "length" || reason == "model_length") message_.stop = Stop::length;
    if (reason == "content_filter") message_.stop = Stop::refusal;
    ended_ = true;
  }

  void take_usage(Peek counts) {
    if (counts.members().empty()) return;
    const Peek details = counts["prompt_tokens_details"];
    const std::int64_t input = tokens(counts["prompt_tokens"]);
    message_.usage = {
        .input = input,
        .cached = std::max({tokens(details["cached_tokens"]), tokens(counts["prompt_cache_hit_tokens"]),
                            tokens(counts["cached_tokens"])}),
        .cache_write = tokens(details["cache_write_tokens"]),
        // xAI counts reasoning only in the total.
        .output = std::max(tokens(counts["completion_tokens"]), tokens(counts["total_tokens"]) - input),
        .cost = dollars(counts["cost"]) +
                (counts["is_byok"].is_true() ? dollars(counts["cost_details"]["upstream_inference_cost"]) : 0),
    };
  }

  void complete() override {
    think_tags_.finish();
    json::object native;
    if (!reasoning_field_.empty()) native["field"] = reasoning_field_;
    // Claude's thinking that was cut off before its signature would be refused.
    json::array details;
    for (json::value& detail : details_) {
      const bool needs_signature = Peek(detail)["format"].text().starts_with("anthropic") && Peek(detail)["text"];
      if (!needs_signature || !Peek(detail)["signature"].text().empty()) details.push_back(std::move(detail));
    }
    if (!details_.empty()) native.erase("field");
    if (!details.empty()) native["details"] = std::move(details);

    json::array extra;
    for (Call& call : calls_) {
      if (call.name.empty() && call.arguments.empty()) continue;
      message_.calls.push_back({std::move(call.id), std::move(call.name), std::move(call.arguments)});
      extra.push_back(std::move(call.extra));
    }
    if (!std::ranges::all_of(extra, &json::value::is_null)) native["extra"] = std::move(extra);
    if (!native.empty()) message_.native = serialize(json::value(std::move(native)));
  }

  ThinkTags think_tags_{[this](Channel channel, std::string_view text) { emit(channel, text); }};
  std::string_view reasoning_field_;
  json::array details_;
  std::vector<Call> calls_;
};

}  // namespace

constinit const Format chat_format{"openai-chat", make_chat_encoder, make_decoder<ChatDecoder>};

}  // namespace tenon::providers
