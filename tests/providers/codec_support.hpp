// Shorthand for driving encoders and decoders.
#pragma once

#include <array>
#include <ostream>

#include "protocol/types/codec.hpp"
#include "providers/errors.hpp"
#include "providers/formats/formats.hpp"

namespace tenon {
inline void PrintTo(Stop stop, std::ostream* out) { *out << name_of(stop); }
}  // namespace tenon

namespace tenon::providers::testing {

// One model for each format, and then those whose quirks change the history.
inline constexpr std::array model_names{"anthropic/claude-sonnet-5-6", "deepseek/deepseek-v4-pro",
                                        "openai/gpt-6.2-sol",          "google/gemini-4-neon",
                                        "mistral/mistral-large-4",     "openrouter/anthropic/claude-sonnet-5.6",
                                        "google/gemini-2.5-flash",     "anthropic/claude-haiku-4-5"};

// With the key "test-key".
Model model_named(std::string_view name);

std::unique_ptr<Encoder> encoder_for(const Model& model);
std::string bytes_of(const Request& request);
json::value body_of(Encoder& encoder);  // Parsed strictly.

// Throws what the decoder throws. Checks that the deltas add up to the reply.
AssistantMessage decode_pieces(const Format& format, const std::vector<std::string_view>& pieces);
AssistantMessage decode_events(const Format& format, const std::vector<std::string>& events);

// What `work` throws, if anything.
std::optional<ProviderError> error_of(const std::function<void()>& work);

// A Chat event with this delta, and the one that ends a reply.
std::string chat_delta(std::string_view delta);
std::string chat_finish(std::string_view reason);

// The events of a reply that makes one call, in any format.
std::vector<std::string> call_events(const Format& format, std::string_view arguments, bool at_limit);

// The request that follows `reply` and a result for each of its calls.
json::value request_after(const Model& model, const AssistantMessage& reply, bool own);

}  // namespace tenon::providers::testing
