// Finds the tool calls that a model wrote into its reply's text, in any of the usual notations. No I/O.
#pragma once

#include <span>

#include "providers/model.hpp"

namespace tenon::providers {

struct TextCalls {
  std::vector<ToolCall> calls;            // One that is cut off or malformed has a problem.
  std::vector<std::string_view> sources;  // The text of each call, without any tags around it.
  std::string prose;                      // What else the reply says.
  bool invented_results = false;          // It went on to write results itself. They are not in `prose`.
};

// A model in native mode was never told to write calls, so there the reply must be unmistakable: calls to known tools,
// with nothing after them and at most an announcement before. In no mode does a quotation or an example count.
TextCalls find_text_calls(const AssistantMessage& reply, std::span<const ToolSpec> tools, ToolMode mode);

enum class Opens : std::uint8_t { no, maybe, yes };

// Whether a line that begins with `start` opens a call. Plain JSON counts only on a reply's first line.
Opens opens_call(std::string_view start, bool first_line);

}  // namespace tenon::providers
