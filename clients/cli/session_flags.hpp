// The flags that set a session up, which `tenon run` shares with the terminal UI, schedules and batches.
#pragma once

#include "clients/cli/command.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::cli {

inline constexpr std::size_t max_attachment_size = std::size_t{23} << 20;  // As base64 it must fit a frame.

// Adds those that choose the session, its options and what is attached.
std::vector<Parameter> with_session_parameters(std::vector<Parameter> others);
// Those of them that hold for sessions which the daemon starts.
std::vector<Parameter> with_unattended_parameters(std::vector<Parameter> others);

// These throw BadInput.
method::NewSession::Settings settings_of(const Given& given);
std::string file_named(const std::string& path);
json::value schema_from(const std::string& given);  // A file, or the JSON itself.

// The daemon finds out what it is, unless it is text.
json::value attachment_block(std::string_view uri, std::string_view bytes);

bool names_media(const fs::path& path);  // An image or a PDF, by its ending.

}  // namespace tenon::cli
