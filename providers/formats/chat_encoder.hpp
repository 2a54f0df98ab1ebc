#pragma once

#include "providers/format.hpp"

namespace tenon::providers {

// In this format a reply's `native` is an object with any of these:
//   "field":   the name under which its reasoning came, which is "content" for Mistral's thinking parts
//   "details": OpenRouter's reasoning_details
//   "extra":   the extra_content of each call, in order, where Gemini has its signatures
std::unique_ptr<Encoder> make_chat_encoder(const Model& model, const Prefix& prefix, std::string_view session);

}  // namespace tenon::providers
