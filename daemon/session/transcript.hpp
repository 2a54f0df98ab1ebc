// The log as clients see it.
#pragma once

#include <functional>

#include "protocol/types/events.hpp"
#include "tools/tool.hpp"

namespace tenon::session {

event::CallMade describe(const ToolCall& call, const tools::Intent& intent, const tools::Workspace& workspace);

// `streamed`: clients have had the text of a reply as it came.
void events_of(const Entry& entry, bool streamed, const tools::Workspace& workspace,
               const std::function<void(const event::Event&)>& emit);

}  // namespace tenon::session
