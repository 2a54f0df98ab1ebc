#pragma once

#include "tools/tool.hpp"

namespace tenon::session {
class Session;
}

namespace tenon::library {

BOOST_DEFINE_ENUM_CLASS(MemoryAction, note, recall, forget)

struct MemoryTool {
  static constexpr std::string_view name = "memory";
  static constexpr std::string_view description =
      "Notes kept across sessions. note: save one lasting fact or preference (with id: replace it). "
      "recall: find by text, or open the notes from id to last. forget: by id.";

  MemoryAction action = MemoryAction::recall;
  std::optional<std::string> text;
  std::optional<std::int64_t> id;
  std::optional<std::int64_t> last;
  std::optional<bool> regex;
  Arg<std::optional<bool>, "For all projects"> user;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;

  // Notes or forgets, on the loop. Returns what to tell the model. Throws Error.
  std::string write(session::Session& session, const std::string& project) const;
};
BOOST_DESCRIBE_STRUCT(MemoryTool, (), (action, text, id, last, regex, user))

}  // namespace tenon::library
