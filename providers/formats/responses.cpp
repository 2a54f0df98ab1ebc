// OpenAI Responses, with nothing stored at the provider. `native` is the reply's items, whole but for calls' arguments.
#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/formats/formats.hpp"

namespace tenon::providers {
namespace {

constexpr Turn user_item{R"({"role":"user","content":[)"};

std::string input_text(std::string_view text) {
  return fmt::format(R"({{"type":"input_text","text":{}}})", quote(text));
}

std::string input_media(const Media& media) {
  const std::string_view opening = is_pdf(media) ? R"({"type":"input_file","filename":"document.pdf","file_data":)"
                                                 : R"({"type":"input_image","detail":"auto","image_url":)";
  return fmt::format("{}{}}}", opening, data_url(media));
}

void ask_for_cache(const Model& model, std::string_view session, json::object& fields) {
  if (!model.quirks.cache_key) return;
  if (!session.empty()) fields["prompt_cache_key"] = head(session, 64);
  if (model.cache != CacheLifetime::extended) return;
  if (model.quirks.cache_options) {
    fields["prompt_cache_options"] = {{"mode", "implicit"}, {"ttl", "12h"}};
  } else {
    fields["prompt_cache_retention"] = "24h";
  }
}

class ResponsesEncoder final : public GrowingEncoder {
 public:
  ResponsesEncoder(const Model& model, const Prefix& prefix, std::string_view session)
      : GrowingEncoder(model, "/responses", session) {
    set_key_header("authorization", "Bearer ");
    json::object fields{{"model", model.id},
                        {"stream", true},
                        {"store", false},
                        {"max_output_tokens", std::max<std::int64_t>(model.max_output, 16)}};
    // Several of OpenAI's models do not reason unless an effort is named. Others may refuse one.
    const std::optional<Effort> wish = !model.effort && writes_patches(model) ? Effort::medium : model.effort;
    if (const auto effort = nearest_effort(model, wish)) {
      fields["reasoning"] = {{"effort", name_of(*effort)}, {"summary", "auto"}};
    }
    if (model.abilities.reasoning) fields["include"].emplace_array().emplace_back("reasoning.encrypted_content");
    ask_for_cache(model, session, fields);
    if (!trim(prefix.system).empty()) fields["instructions"] = prefix.system;
    begin_body(std::move(fields));
    if (!prefix.tools.empty()) {
      add_field("tools", tool_list(prefix, R"({"type":"function",)", "parameters", R"(,"strict":false})"));
    }
    begin_messages("input");
  }

 private:
  void write_text(std::string_view text) override { next_part(user_item) += input_text(text); }
  void write_media(const Media& media) override { next_part(user_item) += input_media(media); }
  bool result_holds_media(bool /*failed*/) const override { return true; }

  void write_result(const WireResult& result) override {
    std::string output = result.media.empty() ? quote(result.text) : '[' + input_text(result.text);
    for (const Media* media : result.media) output += ',' + input_media(*media);
    next_part(whole_messages) += fmt::format(R"({{"type":"function_call_output","call_id":"{}","output":{}{}}})",
                                             result.id, output, result.media.empty() ? "" : "]");
  }

  void write_call(const WireCall& call, json::object item) {
    item["type"] = "function_call";
    item["call_id"] = call.id;
    item["name"] = call.name;
    item["arguments"] = call.arguments;
    next_part(whole_messages) += serialize(json::value(std::move(item)));
  }

  void write_reply(const WireReply& reply) override {
    auto call = reply.calls.begin();
    for (const json::value& item : reply.native.items()) {
      if (Peek(item)["type"].text() != "function_call") {
        next_part(whole_messages) += serialize(item);
      } else if (call != reply.calls.end()) {
        write_call(*call++, item.get_object());
      }
    }
    if (!reply.native && !reply.text.empty()) {
      next_part(whole_messages) += fmt::format(R"({{"role":"assistant","content":{}}})", quote(reply.text));
    }
    while (call != reply.calls.end()) write_call(*call++, {});
  }
};

class ResponsesDecoder final : public EventDecoder {
 public:
  explicit ResponsesDecoder(OnDelta on_delta) : EventDecoder(std::move(on_delta)) {}

 private:
  struct Item {
    std::int64_t index = 0;
    json::value value;
    bool done = false;
    std::string streamed;   // Its text, reasoning or arguments.
    std::int64_t part = 0;  // Of a summary.
  };

  void take(Peek event) override {
    const std::string_view type = event["type"].text();
    const auto item = [&]() -> Item& { return block_at(items_, event["output_index"].integer()); };
    const std::string_view delta = event["delta"].text();
    if (type == "response.output_text.delta" || type == "response.refusal.delta") {
      stream(item(), Channel::text, delta);
    } else if (type == "response.reasoning_summary_text.delta" || type == "response.reasoning_text.delta") {
      const std::int64_t part = event["summary_index"].integer();
      if (std::exchange(item().part, part) != part) stream(item(), Channel::reasoning, "\n\n");
      stream(item(), Channel::reasoning, delta);
    } else if (type == "response.function_call_arguments.delta") {
      count(delta);
      item().streamed += delta;
    } else if (type == "response.output_item.added") {
      item().value = event["item"].value();
    } else if (type == "response.output_item.done") {
      finish_item(item(), event["item"]);
    } else if (type == "response.completed" || type == "response.incomplete") {
      take_end(event["response"]);
    } else if (type == "response.failed") {
      if (event["response"]["error"]) fail(event["response"]["error"]);
      throw ProviderError(Fault::transient, "the reply failed");
    } else if (type == "error") {
      fail(event);
    }
  }

  void stream(Item& item, Channel channel, std::string_view delta) {
    item.streamed += delta;
    emit(channel, delta);
  }

  // Some servers send an item whole, with no deltas.
  void finish_item(Item& item, Peek whole) {
    item.value = whole.value();
    item.done = true;
    const bool is_reasoning = whole["type"].text() == "reasoning";
    std::string text;
    for (const json::value& part : whole["summary"].items()) {
      text.append(text.empty() ? "" : "\n\n") += Peek(part)["text"].text();
    }
    for (const json::value& part : whole["content"].items()) {
      text.append(Peek(part)["text"].text()).append(Peek(part)["refusal"].text());
      if (Peek(part)["type"].text() == "refusal") message_.stop = Stop::refusal;
    }
    if (!text.starts_with(item.streamed)) return;
    stream(item, is_reasoning ? Channel::reasoning : Channel::text,
           std::string_view(text).substr(item.streamed.size()));
  }

  void take_end(Peek response) {
    ended_ = true;
    note_model(response["model"]);
    const bool had_events = !items_.empty();
    std::int64_t position = 0;
    for (const json::value& each : response["output"].items()) {
      const Peek whole(each);
      if (!had_events) block_at(items_, position++).value = each;
      const auto item = std::ranges::find_if(items_, [&](const Item& known) {
        return !known.done && Peek(known.value)["id"].text() == whole["id"].text();
      });
      if (item != items_.end()) finish_item(*item, whole);
      if (whole["encrypted_content"]) add_missing_secret(whole);
    }

    if (const std::string_view reason = response["incomplete_details"]["reason"].text(); reason == "content_filter") {
      message_.stop = Stop::refusal;
    } else if (!reason.empty() || response["status"].text() == "incomplete") {
      message_.stop = Stop::length;
    }
    const Peek usage = response["usage"];
    message_.usage = {.input = tokens(usage["input_tokens"]),
                      .cached = tokens(usage["input_tokens_details"]["cached_tokens"]),
                      .cache_write = tokens(usage["input_tokens_details"]["cache_write_tokens"]),
                      .output = tokens(usage["output_tokens"])};
  }

  // Azure gives it only at the end. Elsewhere that copy can differ, and the first one counts.
  void add_missing_secret(Peek whole) {
    for (Item& item : items_) {
      const Peek known(item.value);
      if (known["id"].text() == whole["id"].text() && known["type"] && known["encrypted_content"].text().empty()) {
        item.value.get_object()["encrypted_content"] = whole["encrypted_content"].value();
      }
    }
  }

  void complete() override {
    json::array native;
    std::size_t kept = 0;  // Reasoning needs the item that followed it.
    bool can_echo = true;  // Items' ids are tied to their reasoning, so it is all of them or none.
    for (Item& item : items_) {
      const Peek whole(item.value);
      const std::string type(whole["type"].text());
      if (type == "function_call") {
        std::string arguments = argument_text(whole["arguments"]);
        message_.calls.push_back({std::string(whole["call_id"].text()), std::string(whole["name"].text()),
                                  item.done && !arguments.empty() ? std::move(arguments) : std::move(item.streamed)});
        item.value.get_object()["arguments"] = "{}";
      }
      if (!item.done || (type == "reasoning" && whole["encrypted_content"].text().empty())) can_echo = false;
      if (type != "reasoning" && type != "message" && type != "function_call") continue;
      native.push_back(std::move(item.value));
      if (type != "reasoning") kept = native.size();
    }
    native.resize(kept);
    if (can_echo && kept > 0) message_.native = serialize(json::value(std::move(native)));
  }

  std::vector<Item> items_;
};

}  // namespace

constinit const Format responses_format{"openai-responses", make_encoder<ResponsesEncoder>,
                                        make_decoder<ResponsesDecoder>};

}  // namespace tenon::providers
