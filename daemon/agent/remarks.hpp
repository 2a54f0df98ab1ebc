// What a reply's usage, model name and text give away, in words for the user. No I/O.
#pragma once

#include "daemon/session/state.hpp"

namespace tenon::providers {
struct Model;
}

namespace tenon::agent {

bool is_another_model(std::string_view asked_id, std::string_view answered_id);

// `before` is the state without the reply. Each is empty if there is nothing to say.
std::string remark_on_cache(const session::State& before, const AssistantMessage& reply, const providers::Model& model);
std::string remark_on_images(const session::State& before, const providers::Model& model);
std::string remark_on_model(const session::State& before, const AssistantMessage& reply, const providers::Model& model);
std::string remark_on_text_call(const session::State& before, const AssistantMessage& reply,
                                const providers::Model& model);
std::string remark_on_window(const session::State& before, const AssistantMessage& reply,
                             const providers::Model& model);

}  // namespace tenon::agent
