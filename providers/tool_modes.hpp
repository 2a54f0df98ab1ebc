// Tool calls as text, written once around the encoder and the decoder of any format.
#pragma once

#include "providers/format.hpp"

namespace tenon::providers {

// The encoder of the model's format, in the model's tool mode. Its requests name the decoder for their replies.
std::unique_ptr<Encoder> encoder_in_tool_mode(const Model& model, const Prefix& prefix, std::string_view session);

}  // namespace tenon::providers
