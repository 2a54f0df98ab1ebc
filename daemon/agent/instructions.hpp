// The system text, and the AGENTS.md or CLAUDE.md files that go with a folder.
#pragma once

#include <vector>

#include "protocol/types/home.hpp"

namespace tenon::agent {

struct Instructions {
  std::string text;
  std::vector<std::string> warnings;
  bool of_project = false;  // Not all of them are the user's own.
};

// The user's own file, then one for each folder from the repository's root down to `cwd`.
Instructions instructions_for(const Home& home, const fs::path& cwd);

// The file of one folder, if it has one. A link that leads out of `project` is not followed.
Instructions instructions_in(const fs::path& folder, const fs::path& project);

// The system text starts with this, or with an agent's prompt, and ends with the other.
std::string_view usual_prompt();
std::string system_text(const fs::path& cwd, std::string_view instructions);

std::string system_name();
std::string date_today();

}  // namespace tenon::agent
