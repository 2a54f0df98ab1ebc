#pragma once

#include "daemon/agent/commands.hpp"

namespace tenon::context {

// /in-place, which editors send with an instruction and a selection. It is in no list, as nobody types it.
agent::PromptSource in_place_command();

}  // namespace tenon::context
