#include "providers/formats/decoding.hpp"

#include <array>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view malformed =
    "This call's arguments were cut short or are not one valid JSON object, so the call was not run. "
    "Make it again with complete, valid JSON.";
constexpr std::string_view refused = "The provider stopped this reply, so the call was not run.";

// The text of the JSON object that a model meant. Where it can be, that is the model's own, byte for byte.
std::optional<std::string> usable_arguments(std::string text) {
  if (is_json_object(text)) return text;
  if (trim(text).empty() || trim(text) == "null") return "{}";
  try {
    const json::value mended = parse_json(text);
    if (mended.is_string()) return usable_arguments(std::string(mended.get_string()));
    if (std::string again = serialize(mended); is_json_object(again)) return again;
  } catch (const BadInput&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void check_calls(AssistantMessage& message) {
  for (ToolCall& call : message.calls) {
    const bool at_limit = message.stop == Stop::length && &call == &message.calls.back();
    const bool never_began = at_limit && trim(call.arguments).empty();
    std::optional<std::string> arguments = never_began ? std::nullopt : usable_arguments(std::move(call.arguments));
    if (!arguments) call.problem = at_limit ? cut_short : malformed;
    if (message.stop == Stop::refusal) call.problem = refused;
    call.arguments = std::move(arguments).value_or("{}");
  }
}

// Whether `text` starts with the escape of a surrogate whose second hex digit is one of `digits`.
bool starts_with_surrogate(std::string_view text, std::string_view digits) {
  return text.size() > 6 && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
         digits.find(text[3]) != std::string_view::npos;
}

}  // namespace

void check_room(std::size_t size) {
  if (size < max_blocks) return;
  throw ProviderError(Fault::rejected, fmt::format("the reply has more than {} calls or blocks", max_blocks));
}

std::string argument_text(Peek arguments) {
  return !arguments || arguments.value().is_string() ? std::string(arguments.text()) : serialize(arguments.value());
}

bool is_json_object(std::string_view text) {
  json::monotonic_resource memory;
  json::parse_options options;
  options.max_depth = max_json_depth / 2;  // A request nests them further.
  boost::system::error_code error;
  return json::parse(text, error, &memory, options).is_object();
}

// Servers that cut text by UTF-16 units can end one delta with half of a character. It moves to the next delta.
std::string EventDecoder::rejoin_surrogates(std::string_view data) {
  const std::string waiting = high_surrogate_;
  std::string joined;
  for (std::size_t at = 0; (at = data.find('\\')) != std::string_view::npos;) {
    joined += data.substr(0, at);
    data.remove_prefix(at);
    std::size_t length = std::min<std::size_t>(2, data.size());
    if (starts_with_surrogate(data, "89abAB") && data[6] == '"') {
      length = 6;
      high_surrogate_ = data.substr(0, length);
    } else {
      if (starts_with_surrogate(data, "cdefCDEF") && joined.ends_with('"')) joined += waiting;
      joined += data.substr(0, length);
    }
    data.remove_prefix(length);
  }
  return joined.append(data);
}

void EventDecoder::on_event(std::string_view data) {
  data = trim(data);
  if (data == "[DONE]") take_done_marker();
  if (!data.starts_with('{')) return;  // Some gateways send words to keep the connection open.

  std::string rejoined;
  if (data.find("\\u") != std::string_view::npos) data = rejoined = rejoin_surrogates(data);

  std::array<unsigned char, 4096> buffer;
  json::monotonic_resource memory(buffer.data(), buffer.size());
  const json::value event = [&] {
    try {
      return parse_json(data, &memory);
    } catch (const BadInput&) {
      throw ProviderError(Fault::transient, "the reply holds a broken event");
    }
  }();
  if (const Peek error = Peek(event)["error"]; !error.members().empty() || !error.text().empty()) fail(Peek(event));
  take(Peek(event));
}

AssistantMessage EventDecoder::finish() {
  if (!ended_) throw ProviderError(Fault::transient, "the reply broke off before its end");
  complete();
  check_calls(message_);
  if (message_.stop == Stop::end && !message_.calls.empty()) message_.stop = Stop::tool_calls;
  return std::move(message_);
}

void EventDecoder::emit(Channel channel, std::string_view delta) {
  if (delta.empty()) return;
  count(delta);
  (channel == Channel::text ? message_.text : message_.reasoning) += delta;
  if (on_delta_) on_delta_(channel, delta);
}

void EventDecoder::count(std::string_view kept) {
  constexpr std::size_t longest_reply = std::size_t{16} << 20;  // Millions of tokens.
  size_ += kept.size();
  if (size_ > longest_reply) throw Error("the model's reply passed 16 MiB without ending, so it was stopped");
}

void EventDecoder::note_model(Peek name) {
  if (message_.model.empty()) message_.model = name.text();
}

void EventDecoder::fail(Peek error) { throw classify(200, {}, serialize(error.value())); }

}  // namespace tenon::providers
