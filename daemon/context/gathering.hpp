// Reads what goes with a message, as the notes that would tell the model of it.
#pragma once

#include "daemon/context/editors.hpp"
#include "daemon/context/mentions.hpp"
#include "tools/tool.hpp"

namespace tenon::context {

inline constexpr std::string_view file_topic = "file:";  // Then the path, and the lines if not all.
inline constexpr std::string_view pin_topic = "pin:";    // Then the pin.

struct Finding {
  Note note;
  std::vector<SeenFile> seen;
  std::vector<Media> media;
  std::string notice;  // For the user.
};

// All block. They read only what the context's host allows, and keep within its limit.
std::vector<Finding> read_mentions(const std::vector<Readings>& mentions, tools::Context& context);
std::vector<Finding> read_pins(const std::vector<std::string>& pins, tools::Context& context);
// A note with no text is about something that there is none of.
std::vector<Note> describe_editor(const EditorState& state, const tools::Context& context);

}  // namespace tenon::context
