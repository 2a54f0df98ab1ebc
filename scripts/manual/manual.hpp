// The files that are written from the code's own tables.
#pragma once

#include <string>

namespace tenon::manual {

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();
std::string man_page();

std::string typescript();
std::string protocol_page();  // It reads the comments in protocol/types, below the current folder.
std::string commands_page();
std::string settings_page();
std::string slash_commands_page();
std::string tools_page();

// The start of a page in docs/reference.
std::string page_heading(std::string_view title, std::string_view source);

}  // namespace tenon::manual
