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

// Each compaction keeps less than the one before, so that can name it before it is logged.
inline std::string compaction_id(Seq keep_from) { return "compaction-" + std::to_string(keep_from); }

// What is said of a turn that has no end in the log.
inline constexpr std::string_view cut_short = "tenon stopped in the middle of this turn.";

// What a list of sessions shows of it. Empty if it changes nothing there.
std::string last_line_of(const Entry& entry);

}  // namespace tenon::session
