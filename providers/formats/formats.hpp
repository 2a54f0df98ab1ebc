#pragma once

#include "providers/format.hpp"

namespace tenon::providers {

extern const Format anthropic_format;  // Anthropic Messages.
extern const Format chat_format;       // OpenAI Chat Completions, and the many servers that copy it.
extern const Format responses_format;  // OpenAI Responses.
extern const Format gemini_format;     // Google's generateContent.

// For defining them.
template <class Concrete>
std::unique_ptr<Encoder> make_encoder(const Model& model, const Prefix& prefix, std::string_view session) {
  return std::make_unique<Concrete>(model, prefix, session);
}

template <class Concrete>
std::unique_ptr<Decoder> make_decoder(const Model& /*model*/, OnDelta on_delta) {
  return std::make_unique<Concrete>(std::move(on_delta));
}

}  // namespace tenon::providers
